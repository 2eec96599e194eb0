vyre_add_library(vyre-ir MLIR FOLDERS . dsl dyn format LINK vyre-dialect)
target_include_directories(vyre-ir SYSTEM INTERFACE $<BUILD_INTERFACE:${PROJECT_BINARY_DIR}/generated>)
