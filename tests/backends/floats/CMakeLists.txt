vyre_add_library(vyre-float-formulas MLIR SOURCES Formula.cpp Operands.cpp
  LINK vyre-reference doctest::doctest)
vyre_add_unit_test(floats MLIR SOURCES FaultyDevice.cpp LegalizeTest.cpp ProbeTest.cpp
  LINK vyre-float-formulas)
vyre_add_unit_test(device-floats MLIR SOURCES BackendTest.cpp ProductTest.cpp
  LINK vyre-float-formulas)
