vyre_add_unit_test(runner MLIR LINK vyre-runner vyre-reference)

# The whole suite, on each backend that every machine has. The folder of outside
# vectors, if any, is named by VYRE_VECTORS when the tests run.
function(vyre_add_conformance_test name)
  set(certificate ${CMAKE_CURRENT_BINARY_DIR}/${name}.json)
  add_test(NAME conform-${name}
    COMMAND sh -c [["$@" ${VYRE_VECTORS:+--vectors "$VYRE_VECTORS"}]] sh
      $<TARGET_FILE:vyre-conform> run --jobs 1 --certificate ${certificate}
      --keep ${CMAKE_CURRENT_BINARY_DIR}/${name}-failures ${ARGN})
  set_tests_properties(conform-${name} PROPERTIES FIXTURES_SETUP certificates COST 100)
  set(certificates ${certificates} ${certificate} PARENT_SCOPE)
endfunction()

vyre_add_conformance_test(cpu-1-thread --backend cpu --threads 1)
vyre_add_conformance_test(cpu-2-threads --backend cpu --threads 2)
vyre_add_conformance_test(spirv --backend spirv)

add_test(NAME conform-same-hashes COMMAND vyre-conform compare ${certificates})
set_tests_properties(conform-same-hashes PROPERTIES FIXTURES_REQUIRED certificates)

file(GLOB published CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/spec/certificates/*.json)
if(published)
  add_test(NAME support-matrix-is-current
    COMMAND sh -c [["$@" | diff -u "$0" -]] ${PROJECT_SOURCE_DIR}/docs/support-matrix.md
      $<TARGET_FILE:vyre-conform> matrix ${published})
endif()
