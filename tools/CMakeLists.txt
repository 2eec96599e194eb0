vyre_add_executable(vyre-opt MLIR FOLDERS vyre-opt LINK vyre-backends)
