# A project of its own, built against an installed copy.
cmake_minimum_required(VERSION 3.25)
project(released LANGUAGES C CXX)
find_package(vyre 1.0 REQUIRED)
enable_testing()
add_compile_options(-Wall -Wextra -Werror)

add_library(plugin MODULE Plugin.cpp)
target_link_libraries(plugin PRIVATE vyre::vyre)
add_executable(client Core.cpp Dynamic.cpp Enums.cpp Main.cpp Programs.cpp Typed.cpp)
target_link_libraries(client PRIVATE vyre::vyre)
add_test(NAME client COMMAND client $<TARGET_FILE:plugin>)

# The C client, on the steps.h and steps.vya of a folder.
function(add_c_client name kind folder)
  add_executable(${name} runtime.c ${folder}/steps.h)
  target_include_directories(${name} PRIVATE ${folder})
  target_link_libraries(${name} PRIVATE vyre::runtime-${kind})
  add_test(NAME ${name} COMMAND ${name} ${folder}/steps.vya ${ARGN})
endfunction()

set(stored ${CMAKE_CURRENT_SOURCE_DIR}/Inputs)
add_c_client(stored shared ${stored} cpu spirv nvvm)

add_custom_command(OUTPUT steps.vya steps.h
  COMMAND vyre::vyre-compile ${stored}/steps.mlir -o steps.vya --header steps.h
    --entry main,scale,operators --backend cpu
  VERBATIM)
add_c_client(fresh static ${CMAKE_CURRENT_BINARY_DIR} cpu)
