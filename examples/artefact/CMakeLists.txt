# Part of vyre's build, or a project of its own against an installed copy.
cmake_minimum_required(VERSION 3.25)
project(artefact LANGUAGES C)
set(compile vyre-compile)
if(PROJECT_IS_TOP_LEVEL)
  find_package(vyre 1.0 REQUIRED)
  set(compile vyre::vyre-compile)
endif()
set(VYRE_EXAMPLE_RUNTIME shared CACHE STRING "Which libvyre-runtime the C example links: shared or static")

set(program ${CMAKE_CURRENT_SOURCE_DIR}/../relu.mlir)
add_custom_command(OUTPUT relu.vya relu.h
  COMMAND ${compile} ${program} -o relu.vya --header relu.h
  DEPENDS ${compile} ${program}
  VERBATIM)

add_executable(example-artefact main.c ${CMAKE_CURRENT_BINARY_DIR}/relu.h)
target_include_directories(example-artefact SYSTEM PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(example-artefact PRIVATE vyre::runtime-${VYRE_EXAMPLE_RUNTIME})
