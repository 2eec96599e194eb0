vyre_add_unit_test(core LINK vyre-core)
