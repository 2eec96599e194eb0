vyre_add_library(vyre-runner MLIR LINK vyre-cases vyre-backends vyre-lock)
