vyre_add_unit_test(spec MLIR LINK vyre-ir)

add_test(NAME spec-pages
  COMMAND Python3::Interpreter dialects/records/generate_spec.py --check
    ${PROJECT_BINARY_DIR}/generated/dialects/Records.json spec/ops
  WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
