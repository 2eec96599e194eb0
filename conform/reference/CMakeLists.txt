vyre_add_library(vyre-reference MLIR LINK vyre-backends)
