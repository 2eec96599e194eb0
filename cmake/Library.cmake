# libvyre: every library declared so far, as one shared object. An application,
# a tool and a plugin that it loads then share one registry of backends, and
# none of them links MLIR for vyre's sake.

get_property(parts GLOBAL PROPERTY VYRE_LIBRARIES)
add_library(vyre SHARED ${CMAKE_CURRENT_LIST_DIR}/Library.cpp)
add_library(vyre::vyre ALIAS vyre)
target_include_directories(vyre PRIVATE ${PROJECT_SOURCE_DIR})
target_compile_features(vyre PUBLIC cxx_std_20)
foreach(part IN LISTS parts)
  target_sources(vyre PRIVATE $<TARGET_OBJECTS:${part}>)
endforeach()
# The archives bring what their objects need, and add no code of their own.
target_link_libraries(vyre PRIVATE ${parts})
target_link_options(vyre PRIVATE ${VYRE_NO_UNDEFINED} LINKER:--exclude-libs,ALL)
target_include_directories(vyre INTERFACE
  $<BUILD_INTERFACE:$<TARGET_PROPERTY:vyre-reference,INTERFACE_INCLUDE_DIRECTORIES>>)
target_include_directories(vyre SYSTEM INTERFACE $<BUILD_INTERFACE:${PROJECT_BINARY_DIR}/generated>)
# Compatibility is promised for source, so each release has a name of its own.
set_target_properties(vyre PROPERTIES SOVERSION ${PROJECT_VERSION})
