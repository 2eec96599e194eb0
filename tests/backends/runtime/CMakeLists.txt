vyre_add_unit_test(runtime LINK vyre-runtime)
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
