add_subdirectory(floats)

vyre_add_library(vyre-backends MLIR LINK vyre-floats vyre-ir vyre-runtime)
