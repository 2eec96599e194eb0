find_package(doctest REQUIRED)
vyre_add_library(vyre-test-main SOURCES Main.cpp LINK doctest::doctest)

# One doctest program, build/bin/test-<name>, and its CTest entry.
function(vyre_add_unit_test name)
  vyre_add_executable(test-${name} ${ARGN})
  target_link_libraries(test-${name} PRIVATE vyre-test-main)
  add_test(NAME ${name} COMMAND test-${name} WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
endfunction()

file(GLOB_RECURSE suites CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} */CMakeLists.txt)
# These are projects of their own, which package/installed.test builds.
list(FILTER suites EXCLUDE REGEX "^released/")
foreach(suite IN LISTS suites)
  cmake_path(GET suite PARENT_PATH folder)
  if(folder)
    add_subdirectory(${folder})
  endif()
endforeach()

find_program(VYRE_LIT NAMES lit.py lit REQUIRED
  HINTS ${LLVM_TOOLS_BINARY_DIR}/../build/utils/lit ${LLVM_TOOLS_BINARY_DIR})
# build/bin/vyre-lit FILE... runs some of these tests.
file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/vyre-lit CONTENT [[#!/bin/sh
exec "@Python3_EXECUTABLE@" "@VYRE_LIT@" --succinct --verbose --param "build=@PROJECT_BINARY_DIR@" \
  --param "llvm_tools=@LLVM_TOOLS_BINARY_DIR@" --param "cmake=@CMAKE_COMMAND@" "$@"
]] @ONLY)
file(COPY ${PROJECT_BINARY_DIR}/vyre-lit DESTINATION ${PROJECT_BINARY_DIR}/bin
  FILE_PERMISSIONS OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE)
add_test(NAME lit COMMAND ${PROJECT_BINARY_DIR}/bin/vyre-lit ${CMAKE_CURRENT_SOURCE_DIR})
