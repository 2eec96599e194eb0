vyre_add_unit_test(cases MLIR LINK vyre-cases)
