cmake_minimum_required(VERSION 3.25)
# LLVM's package files run C checks, so C is enabled too.
project(vyre VERSION 1.0.0 LANGUAGES C CXX)

option(VYRE_BUILD_TOOLS "Build the command-line tools" ${PROJECT_IS_TOP_LEVEL})
option(VYRE_INSTALL "Add the rules for installing" ${PROJECT_IS_TOP_LEVEL})
option(VYRE_BUILD_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})
option(VYRE_BUILD_EXAMPLES "Build the examples" ${PROJECT_IS_TOP_LEVEL})
option(VYRE_WERROR "Treat warnings as errors" OFF)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
set(CMAKE_ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)

include(cmake/Dependencies.cmake)
include(cmake/Targets.cmake)

# Each library uses only those above it.
add_subdirectory(ir/core)
add_subdirectory(backends/runtime)
add_subdirectory(dialects)
add_subdirectory(ir)
add_subdirectory(backends)
add_subdirectory(conform/reference)
include(cmake/Library.cmake)
if(VYRE_BUILD_TOOLS)
  add_subdirectory(conform)
  add_subdirectory(tools)
endif()

if(VYRE_INSTALL)
  include(cmake/Install.cmake)
endif()

if(VYRE_BUILD_EXAMPLES)
  add_subdirectory(examples)
endif()

if(VYRE_BUILD_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
