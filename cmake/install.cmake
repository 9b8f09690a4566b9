include(CMakePackageConfigHelpers)

set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/rankfold)
set(data_dir ${CMAKE_INSTALL_DATADIR}/rankfold)

install(TARGETS rankfold_library EXPORT rankfold-targets)
install(DIRECTORY src/rankfold TYPE INCLUDE FILES_MATCHING PATTERN *.h)
install(EXPORT rankfold-targets NAMESPACE rankfold:: DESTINATION ${package_dir})
write_basic_package_version_file(rankfold-config-version.cmake COMPATIBILITY SameMajorVersion)
install(FILES cmake/rankfold-config.cmake cmake/dependencies.cmake cmake/same_mpi.cmake
              ${PROJECT_BINARY_DIR}/rankfold-config-version.cmake
        DESTINATION ${package_dir})

if(RANKFOLD_APPS)
  # Libraries from conda or a site's modules are found again without LD_LIBRARY_PATH.
  set_target_properties(rankfold PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
  install(TARGETS rankfold)
  install(PROGRAMS bench/combining.py TYPE BIN RENAME rankfold-combining)
  install(PROGRAMS bench/scaling.py TYPE BIN RENAME rankfold-scaling)
  install(FILES apps/completion.bash
          DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions RENAME rankfold)
  install(DIRECTORY hadoop slurm inputs apps/template apps/examples DESTINATION ${data_dir} USE_SOURCE_PERMISSIONS)
  install(DIRECTORY docs TYPE DOC)
  install(FILES README.md CHANGELOG.md TYPE DOC)
endif()

set(CPACK_GENERATOR DEB)
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_CONTACT "The Rankfold maintainers")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_DEPENDS "openmpi-bin, python3-cloudpickle, tzdata")
# What plots need, and what a user's own job needs to build against the static library.
string(JOIN ", " CPACK_DEBIAN_PACKAGE_RECOMMENDS
  "gnuplot-nox | gnuplot" python3-matplotlib cmake g++ pkg-config libopenmpi-dev libhdf5-dev
  libboost-mpi-dev libboost-serialization-dev libfmt-dev libhwy-dev zlib1g-dev libisal-dev
  libzstd-dev libbz2-dev liblzma-dev liblz4-dev libsnappy-dev libarchive-dev libicu-dev
  libstemmer-dev libsimdjson-dev libabsl-dev libxml2-dev libcurl4-openssl-dev libre2-dev
  libssl-dev)
include(CPack)
