vyre_add_unit_test(dyn LINK vyre-reference)
