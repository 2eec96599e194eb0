vyre_add_executable(vyre-bench MLIR
  LINK vyre-reference vyre-outputs vyre-timing CLI11::CLI11 nlohmann_json::nlohmann_json)

file(GLOB examples CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/examples/naive/*.mlir)
vyre_embed_text(vyre-bench tools/BenchExamples.inc
  ${examples} ${PROJECT_SOURCE_DIR}/examples/tensor_matmul.mlir)

# The peers are built on the machine that is measured, for its processor.
file(GLOB peers CONFIGURE_DEPENDS peers/*.py)
vyre_embed_text(vyre-bench tools/BenchPeers.inc ${peers}
  ${CMAKE_CURRENT_SOURCE_DIR}/peers/Loops.cpp ${CMAKE_CURRENT_SOURCE_DIR}/peers/Cub.cu)
