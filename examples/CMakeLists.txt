# The C++ examples. They see the installed headers and nothing else of vyre.
function(vyre_add_example name)
  add_executable(example-${name} ${ARGN})
  target_link_libraries(example-${name} PRIVATE vyre::vyre)
endfunction()

foreach(name chain conjugate-gradient nbody query tutorial)
  vyre_add_example(${name} ${name}.cpp)
endforeach()

add_subdirectory(c-backend)
if(VYRE_BUILD_TOOLS)
  add_subdirectory(artefact)
endif()
