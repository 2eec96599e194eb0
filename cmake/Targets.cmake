# How every vyre target is declared: its flags, its sources, the precompiled
# header and the compiler cache.

# No source needs more than -O2, and contraction would change the reference's
# arithmetic.
string(REPLACE "-O3" "-O2" CMAKE_CXX_FLAGS_RELEASE "${CMAKE_CXX_FLAGS_RELEASE}")
add_compile_options(-Wall -Wextra -ffp-contract=off $<$<BOOL:${VYRE_WERROR}>:-Werror>)
add_compile_options("$<$<CXX_COMPILER_ID:Clang>:SHELL:-Xclang -fno-pch-timestamp>")

if(VYRE_SANITIZE)
  # LLVM's libraries lack the type information that the check of vptr reads.
  add_compile_options(-fsanitize=${VYRE_SANITIZE} -fno-sanitize=vptr -fno-sanitize-recover=all
    -fno-omit-frame-pointer -g1)
  add_link_options(-fsanitize=${VYRE_SANITIZE})
else()
  # A sanitizer's functions are defined only by the program.
  set(VYRE_NO_UNDEFINED LINKER:--no-undefined)
endif()

if(NOT VYRE_RUNTIME_ONLY)
  add_library(vyre-pch OBJECT ${CMAKE_CURRENT_LIST_DIR}/Precompiled.cpp)
  target_link_libraries(vyre-pch PRIVATE vyre-mlir)
  target_include_directories(vyre-pch PRIVATE ${PROJECT_SOURCE_DIR})
  target_precompile_headers(vyre-pch PRIVATE <cmake/Precompiled.h>)
endif()

# A precompiled header embeds its own path. Keying the cache on a checksum of
# its inputs instead lets two checkouts share compiled objects. The header
# itself, declared above the launcher, is never cached.
find_program(VYRE_CCACHE ccache)
if(VYRE_CCACHE AND NOT CMAKE_CXX_COMPILER_LAUNCHER)
  file(SHA256 ${CMAKE_CURRENT_LIST_DIR}/Precompiled.h checksum)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS
    ${CMAKE_CURRENT_LIST_DIR}/Precompiled.h)
  file(TIMESTAMP ${LLVM_INCLUDE_DIRS}/llvm/Config/llvm-config.h llvm_stamp UTC)
  file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/CMakeFiles/vyre-pch.dir/cmake_pch.hxx.pch.sum
    CONTENT "${checksum} ${LLVM_PACKAGE_VERSION} ${llvm_stamp}\n")
  if(CMAKE_CXX_COMPILER_ID STREQUAL Clang)
    # CMake would also name the header itself, by a path that ccache keeps.
    set(CMAKE_CXX_COMPILE_OPTIONS_USE_PCH -Xclang -include-pch -Xclang <PCH_FILE>)
  endif()
  set(CMAKE_CXX_COMPILER_LAUNCHER ${CMAKE_COMMAND} -E env
    CCACHE_BASEDIR=${PROJECT_SOURCE_DIR} CCACHE_PCH_EXTSUM=1 CCACHE_DEPEND=1
    CCACHE_SLOPPINESS=pch_defines,time_macros,include_file_mtime,include_file_ctime
    ${VYRE_CCACHE})
endif()

# Gives `target` the sources of FOLDERS (default: the current one) and of
# SOURCES, and the libraries of LINK. MLIR adds MLIR and the precompiled header.
function(vyre_configure_target target)
  cmake_parse_arguments(PARSE_ARGV 1 arg "MLIR" "" "FOLDERS;SOURCES;LINK")
  if(NOT arg_FOLDERS AND NOT arg_SOURCES)
    set(arg_FOLDERS .)
  endif()
  foreach(folder IN LISTS arg_FOLDERS)
    file(GLOB found CONFIGURE_DEPENDS ${folder}/*.cpp)
    list(APPEND arg_SOURCES ${found})
  endforeach()
  target_sources(${target} PRIVATE ${arg_SOURCES})
  target_include_directories(${target} PRIVATE ${PROJECT_SOURCE_DIR})
  target_include_directories(${target} SYSTEM PRIVATE ${PROJECT_BINARY_DIR}/generated)
  # Whatever can open a backend uses the one registry, in libvyre.
  if(TARGET vyre)
    list(TRANSFORM arg_LINK REPLACE "^vyre-(backends|reference)$" vyre)
  endif()
  target_link_libraries(${target} PUBLIC ${arg_LINK})
  if(arg_MLIR)
    target_link_libraries(${target} PRIVATE vyre-mlir)
    target_precompile_headers(${target} REUSE_FROM vyre-pch)
  endif()
endfunction()

function(vyre_add_library target)
  add_library(${target} STATIC)
  if(NOT TARGET vyre)
    set_property(GLOBAL APPEND PROPERTY VYRE_LIBRARIES ${target})
  endif()
  vyre_configure_target(${target} ${ARGN})
  if(EXISTS ${CMAKE_CURRENT_SOURCE_DIR}/include)
    target_include_directories(${target} PUBLIC ${CMAKE_CURRENT_SOURCE_DIR}/include)
  endif()
endfunction()

function(vyre_add_executable target)
  add_executable(${target})
  # CMake would pass -fPIE, and the precompiled header was built with -fPIC.
  set_target_properties(${target} PROPERTIES POSITION_INDEPENDENT_CODE OFF)
  target_compile_options(${target} PRIVATE -fPIC)
  vyre_configure_target(${target} ${ARGN})
endfunction()

# Makes the text of FILES available to `target` as the initialisers
# {"name", "text"}, in generated/<output>.
function(vyre_embed_text target output)
  set(path ${PROJECT_BINARY_DIR}/generated/${output})
  add_custom_command(OUTPUT ${path}
    COMMAND Python3::Interpreter ${PROJECT_SOURCE_DIR}/cmake/embed_text.py ${path} ${ARGN}
    DEPENDS ${PROJECT_SOURCE_DIR}/cmake/embed_text.py ${ARGN}
    VERBATIM)
  target_sources(${target} PRIVATE ${path})
endfunction()

# Runs mlir-tblgen's -gen-<kind>-decls and -defs on `source`, which includes the
# remaining arguments, into generated/<stem>.h.inc and .cpp.inc. `flags` is the
# kind, and then any options.
function(vyre_tablegen target source stem flags)
  list(POP_FRONT flags kind)
  list(TRANSFORM MLIR_INCLUDE_DIRS PREPEND -I OUTPUT_VARIABLE includes)
  set(parts decls defs)
  set(extensions h cpp)
  foreach(part extension IN ZIP_LISTS parts extensions)
    set(path ${PROJECT_BINARY_DIR}/generated/${stem}.${extension}.inc)
    add_custom_command(OUTPUT ${path}
      COMMAND mlir-tblgen -gen-${kind}-${part} ${flags} ${source} ${includes}
        -I${PROJECT_SOURCE_DIR}/dialects/records --write-if-changed -o ${path}
      DEPENDS ${source} ${ARGN}
      VERBATIM)
    target_sources(${target} PRIVATE ${path})
  endforeach()
endfunction()
