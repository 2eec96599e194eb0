vyre_add_unit_test(dsl LINK vyre-reference)

add_test(NAME dsl-compile-errors
  COMMAND Python3::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/expect_errors.py
    ${CMAKE_CURRENT_SOURCE_DIR}/Inputs/Mistyped.cpp ${CMAKE_CXX_COMPILER}
    "-I$<JOIN:$<TARGET_PROPERTY:test-dsl,INCLUDE_DIRECTORIES>,;-I>"
  COMMAND_EXPAND_LISTS)
