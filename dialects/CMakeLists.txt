set(records ${CMAKE_CURRENT_SOURCE_DIR}/records)
file(GLOB record_files CONFIGURE_DEPENDS ${records}/*.td)

vyre_add_library(vyre-dialect MLIR
  FOLDERS . analysis fuse import lift patterns records syntax transforms verifier LINK vyre-core)

vyre_tablegen(vyre-dialect ${records}/Base.td dialects/Dialect dialect ${record_files})
vyre_tablegen(vyre-dialect ${records}/Base.td dialects/Types typedef ${record_files})
vyre_tablegen(vyre-dialect ${records}/Base.td dialects/Attributes attrdef ${record_files})
vyre_tablegen(vyre-dialect ${records}/Base.td dialects/Enums enum ${record_files})
foreach(family Structure Scalar Compositions Hardware)
  vyre_tablegen(vyre-dialect ${records}/${family}.td dialects/${family} op ${record_files})
endforeach()

# Records.json holds every record, for the generators of the registry and the spec.
# The public headers include what is generated under vyre/.
set(generated ${PROJECT_BINARY_DIR}/generated/dialects)
set(public ${PROJECT_BINARY_DIR}/generated/vyre)
file(MAKE_DIRECTORY ${public})
list(TRANSFORM MLIR_INCLUDE_DIRS PREPEND -I OUTPUT_VARIABLE mlir_includes)
add_custom_command(
  OUTPUT ${generated}/Records.json ${public}/Opcodes.inc ${generated}/Registry.inc
    ${generated}/NodeKinds.inc ${public}/OpEnums.inc ${public}/TypedOps.inc
  COMMAND llvm-tblgen --dump-json ${records}/All.td -I${records} ${mlir_includes}
    -o ${generated}/Records.json
  COMMAND Python3::Interpreter ${records}/generate_registry.py
    ${generated}/Records.json ${PROJECT_BINARY_DIR}/generated
  COMMAND Python3::Interpreter -B ${records}/generate_api.py
    ${generated}/Records.json ${PROJECT_BINARY_DIR}/generated
  DEPENDS ${record_files} ${records}/generate_registry.py ${records}/generate_api.py
  VERBATIM)
target_sources(vyre-dialect PRIVATE ${generated}/Registry.inc)

file(GLOB_RECURSE compositions CONFIGURE_DEPENDS compositions/*.mlir)
vyre_embed_text(vyre-dialect dialects/CompositionSources.inc ${compositions})

# Rewrites the op pages in the source tree; a test checks that they are current.
add_custom_target(spec-pages
  COMMAND Python3::Interpreter ${records}/generate_spec.py
    ${generated}/Records.json ${PROJECT_SOURCE_DIR}/spec/ops
  VERBATIM)
add_dependencies(spec-pages vyre-dialect)
