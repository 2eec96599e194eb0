vyre_add_executable(vyre-conform MLIR FOLDERS . SOURCES ../vyre-run/Arguments.cpp
  LINK vyre-corpus vyre-fuzz vyre-lock vyre-mutate vyre-prove vyre-runner vyre-reference
    CLI11::CLI11)
