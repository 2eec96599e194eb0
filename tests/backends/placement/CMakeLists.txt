vyre_add_unit_test(placement LINK vyre-reference)
