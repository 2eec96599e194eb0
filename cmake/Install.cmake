# `cmake --install`, the CMake package and CPack's tarball. Nothing installed
# names the prefix, so the tree can be moved.

include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

set(libraries vyre vyre-runtime-shared vyre-runtime-static)
set(tools)
if(VYRE_BUILD_TOOLS)
  set(tools vyre-compile vyre-conform vyre-lsp vyre-opt vyre-run)
endif()

file(RELATIVE_PATH bin_to_lib ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
set_target_properties(${libraries} ${tools} PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
set_property(TARGET ${tools} PROPERTY INSTALL_RPATH "$ORIGIN/${bin_to_lib}")
install(TARGETS ${libraries} ${tools} EXPORT vyre INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})

# The headers of each library in libvyre, and those that the op records generate.
get_property(parts GLOBAL PROPERTY VYRE_LIBRARIES)
set(header_folders ${PROJECT_BINARY_DIR}/generated/vyre)
foreach(part IN LISTS parts)
  get_target_property(folder ${part} SOURCE_DIR)
  if(EXISTS ${folder}/include/vyre)
    list(APPEND header_folders ${folder}/include/vyre)
  endif()
endforeach()
list(REMOVE_DUPLICATES header_folders)
install(DIRECTORY ${header_folders} TYPE INCLUDE)

set(package ${CMAKE_INSTALL_LIBDIR}/cmake/vyre)
install(EXPORT vyre NAMESPACE vyre:: FILE vyreConfig.cmake DESTINATION ${package})
write_basic_package_version_file(vyreConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/vyreConfigVersion.cmake DESTINATION ${package})

install(FILES README.md TYPE DOC)
install(DIRECTORY docs examples spec TYPE DOC PATTERN .* EXCLUDE PATTERN __pycache__ EXCLUDE)
# A composition's source is its specification, and spec/ops links to it.
install(DIRECTORY dialects/compositions DESTINATION ${CMAKE_INSTALL_DOCDIR}/dialects
  FILES_MATCHING PATTERN *.mlir)

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR TGZ)
  set(CPACK_PACKAGE_FILE_NAME
    vyre-${PROJECT_VERSION}-${CMAKE_SYSTEM_NAME}-${CMAKE_SYSTEM_PROCESSOR})
  set(CPACK_PACKAGE_DIRECTORY ${PROJECT_BINARY_DIR})
  set(CPACK_STRIP_FILES ON)
  include(CPack)
endif()
