vyre_add_unit_test(outputs LINK vyre-outputs)
