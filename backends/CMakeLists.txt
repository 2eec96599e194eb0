add_subdirectory(floats)

find_library(VYRE_SPIRV_CROSS spirv-cross-c-shared REQUIRED)
find_library(VYRE_SPIRV_TOOLS SPIRV-Tools REQUIRED)

vyre_add_library(vyre-backends MLIR FOLDERS . cpu lowering nvvm placement schedule spirv
  LINK vyre-floats vyre-ir vyre-runtime ${VYRE_SPIRV_CROSS} ${VYRE_SPIRV_TOOLS})

set(sched ${CMAKE_CURRENT_SOURCE_DIR}/schedule/Sched.td)
set(base ${PROJECT_SOURCE_DIR}/dialects/records/Base.td)
vyre_tablegen(vyre-backends ${sched} backends/SchedDialect "dialect;-dialect=sched" ${base})
vyre_tablegen(vyre-backends ${sched} backends/Sched op ${base})
