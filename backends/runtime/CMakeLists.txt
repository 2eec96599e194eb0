# Headers alone: the Vulkan loader and the CUDA driver are opened at run time.
find_path(VYRE_VULKAN_INCLUDE vulkan/vulkan_core.h REQUIRED)

vyre_add_library(vyre-runtime FOLDERS . c cpu cuda vulkan LINK vyre-core)
target_include_directories(vyre-runtime SYSTEM PRIVATE ${VYRE_VULKAN_INCLUDE})
target_link_libraries(vyre-runtime PRIVATE Threads::Threads ${CMAKE_DL_LIBS})

# Vulkan's structures are meant to be zero wherever a field is not named.
file(GLOB vulkan_sources vulkan/*.cpp)
set_source_files_properties(${vulkan_sources} PROPERTIES
  COMPILE_OPTIONS -Wno-missing-field-initializers)

# Clang's check of a call's type reads the bytes before the function, and a kernel
# may be the first thing in its mapping.
if(VYRE_SANITIZE AND CMAKE_CXX_COMPILER_ID STREQUAL Clang)
  set_source_files_properties(cpu/Workers.cpp PROPERTIES COMPILE_OPTIONS -fno-sanitize=function)
endif()

# libvyre-runtime, shared and static: all that runs an artefact, behind
# <vyre/runtime.h>. The library above is only a part of it.
set_target_properties(vyre-runtime PROPERTIES OUTPUT_NAME vyre-runtime-part)
foreach(kind shared static)
  string(TOUPPER ${kind} type)
  add_library(vyre-runtime-${kind} ${type}
    $<TARGET_OBJECTS:vyre-core> $<TARGET_OBJECTS:vyre-runtime>)
  add_library(vyre::runtime-${kind} ALIAS vyre-runtime-${kind})
  set_target_properties(vyre-runtime-${kind} PROPERTIES
    OUTPUT_NAME vyre-runtime EXPORT_NAME runtime-${kind} LINKER_LANGUAGE CXX
    LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
  target_include_directories(vyre-runtime-${kind} INTERFACE
    $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>)
  target_link_libraries(vyre-runtime-${kind} PRIVATE ${CMAKE_DL_LIBS} pthread m)
endforeach()
target_link_libraries(vyre-runtime-static INTERFACE stdc++)
set(exports ${CMAKE_CURRENT_SOURCE_DIR}/c/exports.map)
set_target_properties(vyre-runtime-shared PROPERTIES SOVERSION 1 LINK_DEPENDS ${exports})
target_link_options(vyre-runtime-shared PRIVATE
  LINKER:--version-script=${exports} ${VYRE_NO_UNDEFINED})
