vyre_add_library(vyre-lock MLIR LINK vyre-reference)
vyre_embed_text(vyre-lock conform/LockText.inc ${PROJECT_SOURCE_DIR}/spec/ops.lock)
