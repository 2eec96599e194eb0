vyre_add_unit_test(format MLIR LINK vyre-ir)
