vyre_add_unit_test(running SOURCES RunningTest.cpp LINK vyre-reference)
vyre_add_unit_test(load SOURCES LoadTest.cpp LINK vyre-reference)
# With Vulkan's validation layer the heap grows by 5 KB a compile; without it, not at all.
# The test also needs lavapipe to have a cache that it can write.
set_tests_properties(load PROPERTIES ENVIRONMENT
  "VYRE_VULKAN_VALIDATE=0;MESA_SHADER_CACHE_DISABLE=false;MESA_SHADER_CACHE_DIR=${CMAKE_CURRENT_BINARY_DIR}/mesa-cache")
# It measures time, so it is no test.
vyre_add_executable(measure-dispatch FOLDERS measure LINK vyre-backends vyre-timing)
