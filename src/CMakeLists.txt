find_package(CLI11 REQUIRED)
find_package(nlohmann_json REQUIRED)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS rankfold/*.cpp)
set(arrow_sources ${sources})
list(FILTER arrow_sources INCLUDE REGEX "/parquet/[a-z_]+\\.cpp$")
list(FILTER arrow_sources EXCLUDE REGEX "/(parquet|without_arrow)\\.cpp$")
if(RANKFOLD_PARQUET_FOUND)
  list(FILTER sources EXCLUDE REGEX "/without_arrow\\.cpp$")
else()
  list(REMOVE_ITEM sources ${arrow_sources})
endif()
add_library(rankfold_library STATIC ${sources})
add_library(rankfold::rankfold ALIAS rankfold_library)
set_target_properties(rankfold_library PROPERTIES
  OUTPUT_NAME rankfold EXPORT_NAME rankfold POSITION_INDEPENDENT_CODE ON)

# Most of a file's time goes into headers, so each layer compiles as one unit, and small layers
# share one. Names in unnamed namespaces must therefore differ within a unit.
set_target_properties(rankfold_library PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
set(shared_units base-encoding-system-memory-text-compress-hdf5 comm-engine-dataset-checkpoint
                 store-input-hdfs columns-output expression-sql job-cli-report-plot-python)
foreach(source ${sources})
  file(RELATIVE_PATH folder ${CMAKE_CURRENT_SOURCE_DIR}/rankfold ${source})
  string(REGEX REPLACE "/.*" "" folder ${folder})
  set(unit ${folder})
  foreach(shared ${shared_units})
    if(-${shared}- MATCHES -${folder}-)
      set(unit ${shared})
    endif()
  endforeach()
  set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${unit})
endforeach()
set_source_files_properties(${arrow_sources} PROPERTIES UNITY_GROUP arrow)
file(GLOB corpus_sources rankfold/table/corpus/*.cpp)
set_source_files_properties(${corpus_sources} PROPERTIES UNITY_GROUP corpus)
# These set macros or pragmas of their own.
set_source_files_properties(rankfold/columns/integer_loops.cpp rankfold/text/minima.cpp
                            rankfold/text/scan.cpp rankfold/text/unicode.cpp
                            PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

target_include_directories(rankfold_library PUBLIC
  $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}> $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_compile_features(rankfold_library PUBLIC cxx_std_20)
# Where the site keeps its parameters for Open MPI. Other MPIs have no such program.
cmake_path(GET MPI_CXX_COMPILER PARENT_PATH mpi_programs)
execute_process(COMMAND ${mpi_programs}/ompi_info --path sysconfdir --parsable
                OUTPUT_VARIABLE sysconfdir OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
string(REPLACE "path:sysconfdir:" "" sysconfdir "${sysconfdir}")
target_compile_definitions(rankfold_library PRIVATE RANKFOLD_OPEN_MPI_SYSCONFDIR="${sysconfdir}"
                                                    RANKFOLD_VERSION="${PROJECT_VERSION}"
                                                    RANKFOLD_MPIEXEC="${MPIEXEC_EXECUTABLE}")
set_source_files_properties(rankfold/formats/parquet/parquet.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON
  COMPILE_DEFINITIONS RANKFOLD_HAS_PARQUET=$<IF:$<BOOL:${RANKFOLD_PARQUET_FOUND}>,true,false>)
if(RANKFOLD_PARQUET_FOUND)
  target_link_libraries(rankfold_library PRIVATE Parquet::parquet_shared)
endif()
if(RANKFOLD_STEMMER MATCHES "xapian[^/]*$")
  set_source_files_properties(rankfold/text/stemmer.cpp PROPERTIES
                              COMPILE_DEFINITIONS RANKFOLD_XAPIAN_STEMMERS)
endif()
# A fused multiply-add rounds differently, so results would depend on the processor.
target_compile_options(rankfold_library
  PUBLIC -ffp-contract=off
  PRIVATE ${RANKFOLD_WARNINGS} -fno-semantic-interposition)
target_link_libraries(rankfold_library
  PUBLIC MPI::MPI_CXX Boost::serialization fmt::fmt
  PRIVATE Boost::mpi Threads::Threads ICU::uc BZip2::BZip2 ZLIB::ZLIB PkgConfig::rankfold_libraries
          ${RANKFOLD_SNAPPY} ${RANKFOLD_STEMMER} absl::time
          HDF5::HDF5 simdjson::simdjson LibXml2::LibXml2 CURL::libcurl OpenSSL::Crypto
          $<BUILD_INTERFACE:CLI11::CLI11> $<BUILD_INTERFACE:nlohmann_json::nlohmann_json>)
