find_path(VYRE_PTHREADPOOL_INCLUDE pthreadpool.h REQUIRED)
find_library(VYRE_PTHREADPOOL pthreadpool REQUIRED)
# Headers alone: the Vulkan loader and the CUDA driver are opened at run time.
find_path(VYRE_VULKAN_INCLUDE vulkan/vulkan_core.h REQUIRED)

vyre_add_library(vyre-runtime FOLDERS . cpu cuda vulkan LINK vyre-core)
target_include_directories(vyre-runtime SYSTEM PRIVATE
  ${VYRE_PTHREADPOOL_INCLUDE} ${VYRE_VULKAN_INCLUDE})
target_link_libraries(vyre-runtime PRIVATE ${VYRE_PTHREADPOOL} Threads::Threads ${CMAKE_DL_LIBS})

# Vulkan's structures are meant to be zero wherever a field is not named.
file(GLOB vulkan_sources vulkan/*.cpp)
set_source_files_properties(${vulkan_sources} PROPERTIES
  COMPILE_OPTIONS -Wno-missing-field-initializers)
