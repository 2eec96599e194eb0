# The C++ examples. They see the installed headers and nothing else of vyre.
function(vyre_add_example name)
  add_executable(example-${name} ${ARGN})
  target_link_libraries(example-${name} PRIVATE vyre::vyre)
endfunction()

foreach(name chain conjugate-gradient nbody placement query tutorial)
  vyre_add_example(${name} ${name}.cpp)
endforeach()

add_subdirectory(c-backend)
if(VYRE_BUILD_TOOLS)
  add_subdirectory(artefact)
endif()

file(GLOB transformer CONFIGURE_DEPENDS transformer/*.cpp)
vyre_add_example(transformer ${transformer})
target_link_libraries(example-transformer PRIVATE CLI11::CLI11 nlohmann_json::nlohmann_json)
