vyre_add_library(vyre-floats MLIR LINK vyre-ir)

file(GLOB sequences CONFIGURE_DEPENDS *.mlir)
vyre_embed_text(vyre-floats backends/FloatSequences.inc ${sequences})
