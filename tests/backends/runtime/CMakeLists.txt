vyre_add_unit_test(runtime LINK vyre-runtime ${CMAKE_DL_LIBS})
# As for the sources whose headers it includes.
set_source_files_properties(VulkanFailureTest.cpp PROPERTIES
  COMPILE_OPTIONS -Wno-missing-field-initializers)
if(VYRE_SANITIZE)
  set_source_files_properties(CpuTest.cpp PROPERTIES COMPILE_DEFINITIONS VYRE_SANITIZED)
endif()
vyre_embed_text(test-runtime runtime-test/ptx.inc ${CMAKE_CURRENT_SOURCE_DIR}/kernels/kernels.ptx)

# Each GLSL kernel becomes a list of words, with its entry named for its file.
find_program(VYRE_GLSLANG glslangValidator REQUIRED)
file(GLOB shaders CONFIGURE_DEPENDS kernels/*.comp)
foreach(shader IN LISTS shaders)
  cmake_path(GET shader STEM name)
  set(words ${PROJECT_BINARY_DIR}/generated/runtime-test/${name}.inc)
  add_custom_command(OUTPUT ${words}
    COMMAND ${VYRE_GLSLANG} --quiet --target-env vulkan1.2 -x
      -e ${name} --source-entrypoint main -o ${words} ${shader}
    DEPENDS ${shader}
    VERBATIM)
  target_sources(test-runtime PRIVATE ${words})
endforeach()

# The same tests again, where the only CUDA driver is a stand-in.
add_library(fake-cuda MODULE fake/Cuda.cpp)
target_include_directories(fake-cuda PRIVATE ${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/ir/core/include)
set_target_properties(fake-cuda PROPERTIES OUTPUT_NAME cuda SUFFIX .so.1
  LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/fake-cuda)
add_dependencies(test-runtime fake-cuda)
add_test(NAME runtime-fake-cuda COMMAND test-runtime "--subcase-exclude=*thread*,Vulkan")
set_tests_properties(runtime-fake-cuda PROPERTIES
  ENVIRONMENT LD_LIBRARY_PATH=${PROJECT_BINARY_DIR}/tests/fake-cuda)
