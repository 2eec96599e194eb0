vyre_add_unit_test(prove MLIR LINK vyre-prove)
add_test(NAME proofs COMMAND vyre-conform prove)
