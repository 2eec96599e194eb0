vyre_add_library(vyre-ir MLIR FOLDERS . dyn format LINK vyre-dialect)
