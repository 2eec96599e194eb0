add_subdirectory(lock)
