add_subdirectory(lock)
add_subdirectory(reference)
add_subdirectory(outputs)
add_subdirectory(corpus)
