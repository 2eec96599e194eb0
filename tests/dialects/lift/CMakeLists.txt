vyre_add_unit_test(lift MLIR LINK vyre-fuzz)
file(GLOB cases CONFIGURE_DEPENDS Inputs/*.mlir)
vyre_embed_text(test-lift tests/LiftCases.inc ${cases})
