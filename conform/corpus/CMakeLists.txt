vyre_add_library(vyre-corpus MLIR LINK vyre-outputs vyre-reference)

set(folder ${PROJECT_SOURCE_DIR}/spec/corpus)
file(GLOB files CONFIGURE_DEPENDS
  ${folder}/manifest.txt ${folder}/*/program.mlir ${folder}/*/*.vyb ${folder}/*/*.npy)
set(embedded ${PROJECT_BINARY_DIR}/generated/conform/CorpusFiles.inc)
set(script ${CMAKE_CURRENT_SOURCE_DIR}/embed_files.py)
add_custom_command(OUTPUT ${embedded}
  COMMAND Python3::Interpreter ${script} ${embedded} ${folder} ${files}
  DEPENDS ${script} ${files}
  COMMENT "Embedding the corpus"
  VERBATIM)
target_sources(vyre-corpus PRIVATE ${embedded})
