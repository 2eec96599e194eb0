vyre_add_executable(check-spellings MLIR SOURCES CheckSpellings.cpp
  LINK vyre-reference vyre-outputs)
vyre_add_unit_test(patterns MLIR SOURCES PatternsTest.cpp LINK vyre-cases)
