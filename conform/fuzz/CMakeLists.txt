vyre_add_library(vyre-fuzz MLIR LINK vyre-runner vyre-reference vyre-outputs)
