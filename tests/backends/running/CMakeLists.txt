vyre_add_unit_test(running SOURCES RunningTest.cpp LINK vyre-reference)
vyre_add_unit_test(load SOURCES LoadTest.cpp LINK vyre-reference)
# With Vulkan's validation layer the heap grows by 5 KB a compile; without it, not at all.
set_tests_properties(load PROPERTIES ENVIRONMENT VYRE_VULKAN_VALIDATE=0)
# It measures time, so it is no test.
vyre_add_executable(measure-dispatch FOLDERS measure LINK vyre-backends vyre-timing)
