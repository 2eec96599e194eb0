vyre_add_unit_test(corpus MLIR LINK vyre-corpus)
