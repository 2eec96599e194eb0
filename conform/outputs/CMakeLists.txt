vyre_add_library(vyre-outputs MLIR LINK vyre-backends)
