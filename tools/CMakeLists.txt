file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/generated/tools/Version.h CONTENT
  "#define VYRE_RELEASE \"${PROJECT_VERSION}\"\n#define VYRE_LLVM \"${LLVM_PACKAGE_VERSION}\"\n")

vyre_add_executable(vyre-lsp MLIR FOLDERS vyre-lsp LINK vyre)
vyre_add_executable(vyre-opt MLIR FOLDERS vyre-opt LINK vyre-backends)
vyre_add_executable(vyre-compile MLIR FOLDERS vyre-compile LINK vyre-backends CLI11::CLI11)
vyre_add_executable(vyre-run MLIR FOLDERS vyre-run
  LINK vyre-reference vyre-outputs CLI11::CLI11 nlohmann_json::nlohmann_json)
add_subdirectory(vyre-conform)

vyre_add_library(vyre-timing FOLDERS timing LINK vyre-core)
target_link_libraries(vyre-run PRIVATE vyre-timing)

add_subdirectory(vyre-bench)
