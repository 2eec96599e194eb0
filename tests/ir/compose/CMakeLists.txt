vyre_add_unit_test(compose LINK vyre-reference)
