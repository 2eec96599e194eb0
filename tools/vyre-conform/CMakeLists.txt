vyre_add_executable(vyre-conform MLIR LINK vyre-runner vyre-reference CLI11::CLI11)
