vyre_add_unit_test(compositions LINK vyre-reference)
