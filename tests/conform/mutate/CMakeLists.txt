vyre_add_unit_test(mutate MLIR LINK vyre-mutate vyre-reference)
add_test(NAME conform-mutate COMMAND vyre-conform mutate)
