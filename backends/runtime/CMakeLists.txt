find_path(VYRE_PTHREADPOOL_INCLUDE pthreadpool.h REQUIRED)
find_library(VYRE_PTHREADPOOL pthreadpool REQUIRED)

vyre_add_library(vyre-runtime FOLDERS . cpu LINK vyre-core)
target_include_directories(vyre-runtime SYSTEM PRIVATE ${VYRE_PTHREADPOOL_INCLUDE})
target_link_libraries(vyre-runtime PRIVATE ${VYRE_PTHREADPOOL} Threads::Threads)
