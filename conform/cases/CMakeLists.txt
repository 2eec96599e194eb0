vyre_add_library(vyre-cases MLIR FOLDERS . random LINK vyre-corpus)

# The tool must work on a machine that has no source tree.
file(GLOB templates CONFIGURE_DEPENDS programs/*.mlir)
vyre_embed_text(vyre-cases conform/Templates.inc ${templates})
vyre_embed_text(vyre-cases conform/KnownValues.inc ${CMAKE_CURRENT_SOURCE_DIR}/known-values.txt)
