vyre_add_unit_test(rules LINK vyre-reference)
