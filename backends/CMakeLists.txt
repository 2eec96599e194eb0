vyre_add_library(vyre-backends MLIR LINK vyre-ir vyre-runtime)
