find_package(doctest REQUIRED)
vyre_add_library(vyre-test-main SOURCES Main.cpp LINK doctest::doctest)

# One doctest program, build/bin/test-<name>, and its CTest entry.
function(vyre_add_unit_test name)
  vyre_add_executable(test-${name} ${ARGN})
  target_link_libraries(test-${name} PRIVATE vyre-test-main)
  add_test(NAME ${name} COMMAND test-${name} WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
endfunction()

file(GLOB_RECURSE suites CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} */CMakeLists.txt)
foreach(suite IN LISTS suites)
  cmake_path(GET suite PARENT_PATH folder)
  if(folder)
    add_subdirectory(${folder})
  endif()
endforeach()
