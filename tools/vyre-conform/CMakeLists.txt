vyre_add_executable(vyre-conform MLIR LINK vyre-corpus vyre-fuzz vyre-lock vyre-mutate
  vyre-prove vyre-runner vyre-reference CLI11::CLI11)
