vyre_add_executable(vyre-opt MLIR FOLDERS vyre-opt LINK vyre-backends)
vyre_add_executable(vyre-compile MLIR FOLDERS vyre-compile LINK vyre-backends CLI11::CLI11)
vyre_add_executable(vyre-run MLIR FOLDERS vyre-run
  LINK vyre-reference vyre-outputs CLI11::CLI11 nlohmann_json::nlohmann_json)
add_subdirectory(vyre-conform)

vyre_add_library(vyre-timing FOLDERS timing LINK vyre-core)
target_link_libraries(vyre-run PRIVATE vyre-timing)

# The peer's flags stay off the link line, where -ffast-math would make the whole
# process flush subnormals.
find_package(OpenMP REQUIRED COMPONENTS CXX)
vyre_add_library(vyre-bench-peers FOLDERS vyre-bench/peers LINK vyre-core)
target_link_libraries(vyre-bench-peers PRIVATE OpenMP::OpenMP_CXX)
target_compile_options(vyre-bench-peers PRIVATE -O3 -march=native -ffp-contract=fast -ffast-math)
# -march=native means something else on each machine that shares a cache.
set_target_properties(vyre-bench-peers PROPERTIES CXX_COMPILER_LAUNCHER "")
vyre_add_executable(vyre-bench FOLDERS vyre-bench
  LINK vyre-backends vyre-bench-peers vyre-timing CLI11::CLI11 ${CMAKE_DL_LIBS})
vyre_embed_text(vyre-bench tools/BenchExamples.inc
  ${PROJECT_SOURCE_DIR}/examples/relu.mlir ${PROJECT_SOURCE_DIR}/examples/sum.mlir)
