# A project of its own, which uses vyre as any other would.
cmake_minimum_required(VERSION 3.25)
project(arrays LANGUAGES CXX)

set(VYRE_GIT_URL "" CACHE STRING "Build vyre from this repository, instead of finding it")
set(VYRE_GIT_TAG main CACHE STRING "The revision to build")
if(VYRE_GIT_URL)
  include(FetchContent)
  FetchContent_Declare(vyre GIT_REPOSITORY ${VYRE_GIT_URL} GIT_TAG ${VYRE_GIT_TAG})
  FetchContent_MakeAvailable(vyre)
else()
  find_package(vyre 1.0 REQUIRED)
endif()

add_executable(arrays Lexer.cpp Main.cpp Translate.cpp)
target_link_libraries(arrays PRIVATE vyre::vyre)

enable_testing()
function(add_example name backend file expected)
  add_test(NAME ${name} COMMAND arrays --backend ${backend} ${file}
    WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
  set_tests_properties(${name} PROPERTIES PASS_REGULAR_EXPRESSION ${expected})
endfunction()
foreach(backend reference cpu)
  add_example(squares-${backend} ${backend} squares.arr "^5 values: 1 4 9 16 25\nhash 89bd5cb0b4681ae3\n$")
  add_example(normal-${backend} ${backend} normal.arr "^1\nhash 4b72477f9c5c2f98\n$")
endforeach()
add_example(exponent cpu exponent.arr "^3 values: 0.25 100 2\n")
add_example(mismatch cpu mismatch.arr "^mismatch.arr:3:3: error: .* lengths 3 and 4")
