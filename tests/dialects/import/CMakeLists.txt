vyre_add_unit_test(import MLIR LINK vyre-reference)
