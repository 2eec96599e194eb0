vyre_add_library(vyre-prove MLIR LINK vyre-cases vyre-reference)
