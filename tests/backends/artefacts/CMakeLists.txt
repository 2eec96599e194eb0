vyre_add_unit_test(artefacts LINK vyre-runtime)
