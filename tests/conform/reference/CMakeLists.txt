vyre_add_unit_test(reference MLIR LINK vyre-reference)
