# Finds what the library links to. The installed package includes this file too.

set(MPI_CXX_SKIP_MPICXX ON)
find_package(MPI REQUIRED COMPONENTS CXX)
find_package(Boost 1.74 REQUIRED CONFIG COMPONENTS mpi serialization)
find_package(fmt 9 REQUIRED)
find_package(ICU REQUIRED COMPONENTS uc)
find_package(BZip2 REQUIRED)
find_package(ZLIB REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(rankfold_libraries REQUIRED IMPORTED_TARGET
                  libarchive libhwy libhwy-contrib libisal liblz4 liblzma libzstd)
find_library(RANKFOLD_SNAPPY snappy REQUIRED)
find_library(RANKFOLD_STEMMER NAMES stemmer xapian NAMES_PER_DIR REQUIRED)
find_package(absl REQUIRED)
find_package(simdjson REQUIRED)
find_package(LibXml2 REQUIRED)

set(HDF5_PREFER_PARALLEL ON)
find_package(HDF5 1.10.7 REQUIRED COMPONENTS C)
if(NOT HDF5_IS_PARALLEL)
  message(FATAL_ERROR "Rankfold needs parallel HDF5, such as Debian's libhdf5-openmpi-dev")
endif()
