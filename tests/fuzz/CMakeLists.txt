# libFuzzer on the readers of files; see docs/fuzzing.md.
if(NOT VYRE_FUZZ)
  return()
endif()

# Only the readers are compiled again with instrumentation. Their definitions
# in this program take the place of those in libvyre, which supplies the rest.
set(patterns
  backends/DiskCache.cpp
  backends/placement/Profile.cpp
  backends/runtime/Artefact.cpp
  backends/runtime/PrintPlan.cpp
  backends/runtime/VerifyPlan.cpp
  conform/runner/Certificate*.cpp
  dialects/Literal.cpp
  dialects/import/*.cpp
  dialects/syntax/*.cpp
  dialects/verifier/Operations.cpp
  ir/Json.cpp
  ir/Rules.cpp
  ir/Screen*.cpp
  ir/Structure.cpp
  ir/Text.cpp
  ir/core/Buffer.cpp
  ir/core/Envelope.cpp
  ir/core/Npy*.cpp
  ir/core/Shape.cpp
  ir/format/*.cpp)
list(TRANSFORM patterns PREPEND ${PROJECT_SOURCE_DIR}/)
file(GLOB readers CONFIGURE_DEPENDS ${patterns})

vyre_add_executable(fuzz-readers SOURCES Readers.cpp ${readers} LINK vyre-runner vyre-mlir)
set(sanitizers -fsanitize=fuzzer,address,undefined -fno-sanitize=vptr -fno-sanitize-recover=all)
target_compile_options(fuzz-readers PRIVATE -O1 -gline-tables-only ${sanitizers})
target_compile_definitions(fuzz-readers PRIVATE _GLIBCXX_ASSERTIONS)
target_link_options(fuzz-readers PRIVATE ${sanitizers})
# The shared precompiled header has other flags, and ccache cannot key on this one.
target_precompile_headers(fuzz-readers PRIVATE <cmake/Precompiled.h>)
set_target_properties(fuzz-readers PROPERTIES CXX_COMPILER_LAUNCHER "")
