vyre_add_library(vyre-ir MLIR LINK vyre-dialect)
