# `./dev package` builds this with rattler-build.
package:
  name: rankfold
  version: 0.3.0

source:
  path: ..

build:
  script:
    - cmake $CMAKE_ARGS -G Ninja -B build -DCMAKE_BUILD_TYPE=Release -DCMAKE_INSTALL_PREFIX="$PREFIX"
      -DCMAKE_INSTALL_LIBDIR=lib -DPython3_EXECUTABLE="$PYTHON" -DMPIEXEC_EXECUTABLE="$PREFIX/bin/mpiexec"
      -DCMAKE_REQUIRE_FIND_PACKAGE_Parquet=ON -DCMAKE_REQUIRE_FIND_PACKAGE_pybind11=ON
    - cmake --build build --parallel "$CPU_COUNT"
    - cmake --install build

requirements:
  build:
    - c-compiler
    - cxx-compiler
    - sysroot_linux-64 2.28.*  # so that the result runs on RHEL 8
    - cmake
    - ninja
    - pkg-config
  host:
    - mpich
    - hdf5 * nompi*
    - libboost-devel
    - libboost-mpi
    - cli11
    - fmt
    - xxhash
    - fast_float
    - libhwy
    - zlib
    - isa-l
    - zstd
    - bzip2
    - liblzma-devel
    - lz4-c
    - snappy
    - libarchive
    - icu
    - xapian-core
    - simdjson
    - nlohmann_json
    - libabseil
    - libxml2-devel
    - libcurl
    - openssl
    - libparquet
    - re2
    - python
    - pybind11
  run:
    - __glibc >=2.28
    - libstdcxx
    - ${{ pin_compatible("libboost-mpi", upper_bound="x.x") }}
    - ${{ pin_compatible("xapian-core", upper_bound="x.x") }}
    - python
    - cloudpickle
    - tzdata

about:
  summary: SQL, MapReduce and graph jobs on MPI
