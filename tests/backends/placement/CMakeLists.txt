vyre_add_unit_test(placement MLIR LINK vyre-reference)
