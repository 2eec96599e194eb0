find_package(Threads REQUIRED)
if(VYRE_RUNTIME_ONLY)
  return()
endif()

find_package(LLVM 22.1 REQUIRED CONFIG HINTS /usr/lib/llvm-22)
find_package(MLIR REQUIRED CONFIG HINTS ${LLVM_DIR}/../mlir /usr/lib/llvm-22)
find_package(Python3 3.10 REQUIRED COMPONENTS Interpreter)
find_package(nlohmann_json 3 REQUIRED)
if(VYRE_BUILD_TOOLS)
  find_package(CLI11 REQUIRED)
endif()

# The shared libraries keep each tool small and its link short.
add_library(vyre-mlir INTERFACE)
target_include_directories(vyre-mlir SYSTEM INTERFACE ${LLVM_INCLUDE_DIRS} ${MLIR_INCLUDE_DIRS})
target_link_libraries(vyre-mlir INTERFACE MLIR LLVM)
