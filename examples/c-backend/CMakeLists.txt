# Builds as a project of its own against an installed vyre, or as part of vyre.
cmake_minimum_required(VERSION 3.25)
project(vyre-c LANGUAGES CXX)

if(NOT TARGET vyre::vyre)
  find_package(vyre 1.0 REQUIRED)
endif()

# The prelude becomes a string literal.
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS Prelude.c.in)
file(READ Prelude.c.in prelude)
file(CONFIGURE OUTPUT Prelude.inc CONTENT [[R"C(@prelude@)C"]] @ONLY)

add_library(vyre-c MODULE Backend.cpp Compiler.cpp Emitter.cpp Forms.cpp Memory.cpp)
target_include_directories(vyre-c PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(vyre-c PRIVATE vyre::vyre ${CMAKE_DL_LIBS})
set_target_properties(vyre-c PROPERTIES CXX_VISIBILITY_PRESET hidden)
