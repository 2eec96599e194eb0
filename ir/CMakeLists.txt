vyre_add_library(vyre-ir MLIR FOLDERS . format LINK vyre-dialect)
