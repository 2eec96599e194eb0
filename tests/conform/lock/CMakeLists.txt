vyre_add_unit_test(lock MLIR LINK vyre-lock)
