vyre_add_unit_test(floats MLIR LINK vyre-floats vyre-reference)
