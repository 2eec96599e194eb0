vyre_add_library(vyre-mutate MLIR LINK vyre-runner vyre-backends)
