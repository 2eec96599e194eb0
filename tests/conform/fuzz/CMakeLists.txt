vyre_add_unit_test(fuzz MLIR LINK vyre-fuzz)
