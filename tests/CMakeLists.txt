find_package(Catch2 REQUIRED)
find_package(Python3 REQUIRED COMPONENTS Interpreter)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *_test.cpp)
add_executable(unit_tests support/main.cpp ${sources})
target_link_libraries(unit_tests PRIVATE rankfold::rankfold Catch2::Catch2 PkgConfig::rankfold_libraries)
target_include_directories(unit_tests PRIVATE . ../apps)
target_compile_definitions(unit_tests PRIVATE CATCH_MAJOR=${Catch2_VERSION_MAJOR})
target_compile_options(unit_tests PRIVATE -O0)
set_target_properties(unit_tests PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 10)
set_source_files_properties(support/main.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

add_executable(probe_jobs support/probe_jobs.cpp)
target_link_libraries(probe_jobs PRIVATE rankfold::rankfold)
target_compile_options(probe_jobs PRIVATE -O1)

add_executable(without_copies support/without_copies.cpp)
target_link_libraries(without_copies PRIVATE rankfold_jobs)
target_compile_options(without_copies PRIVATE -O0)

add_executable(job_server support/job_server.cpp)
target_link_libraries(job_server PRIVATE rankfold_jobs)
target_compile_options(job_server PRIVATE -O0)

set(RANKFOLD_TEST_DATA ${PROJECT_SOURCE_DIR}/../shared/data CACHE PATH "Public inputs with published answers")
set(environment
  OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1
  OMPI_MCA_rmaps_base_oversubscribe=1 PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe
  OMPI_MCA_pml=ob1 OMPI_MCA_btl=self,vader OMPI_MCA_hwloc_base_binding_policy=none
  MPIR_CVAR_ENABLE_HEAVY_YIELD=1
  RANKFOLD_BUILD=${PROJECT_BINARY_DIR} RANKFOLD_TEST_DATA=${RANKFOLD_TEST_DATA} PYTHONDONTWRITEBYTECODE=1
  PYTHONPATH=${PROJECT_BINARY_DIR}/python)
if(RANKFOLD_PARQUET_FOUND)
  list(APPEND environment RANKFOLD_HAS_PARQUET=1)
endif()
if(RANKFOLD_SANITIZED)
  # Open MPI itself leaks. Short stacks for allocations save much time.
  list(APPEND environment RANKFOLD_SANITIZED=1 ASAN_OPTIONS=detect_leaks=0:malloc_context_size=4)
endif()

function(rankfold_test name)
  add_test(NAME ${name} COMMAND ${ARGN} WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
  set_tests_properties(${name} PROPERTIES ENVIRONMENT "${environment}")
endfunction()

rankfold_test(unit unit_tests "~[ranks]~[corpus]")
# All ranks must take the cases in one order.
rankfold_test(ranks ${MPIEXEC_EXECUTABLE} -n 7 $<TARGET_FILE:unit_tests> --order decl "[ranks]")

file(GLOB scripts CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} test_*.py */test_*.py)
list(FILTER scripts EXCLUDE REGEX "^cluster/|^install/test_package")
if(NOT TARGET rankfold_extension)
  list(FILTER scripts EXCLUDE REGEX "^python/")
endif()
foreach(script ${scripts})
  string(REGEX REPLACE "test_(.*)\\.py" "\\1" name ${script})
  rankfold_test(${name} ${Python3_EXECUTABLE} -m pytest tests/${script})
endforeach()

# Ranks that wait for each other crawl beside a compiler.
set_tests_properties(ranks install/fetch PROPERTIES PROCESSORS 2)

function(rankfold_label label)
  set_property(TEST ${ARGN} APPEND PROPERTY LABELS ${label})
endfunction()
# One MPI is enough for these. All other suites run under each.
rankfold_label(any-mpi
  layers apps/clean apps/communities apps/kernels bench/combining checkpoint/compressed_files
  checkpoint/every_job cli/help comm/many_ranks
  hdfs/hadoop_commands install/compiling install/fetch install/install store/s3 store/s3_faults
  sql/joins sql/promises sql/tpch streaming/hadoops_answers table/chains table/join)
# Those among them with some tests of Parquet, which have that word in their names.
rankfold_label(some-parquet apps/clean install/install sql/promises sql/tpch store/s3 table/chains)
# Those that give the parsers most to do. CI runs them under the sanitizers.
rankfold_label(sanitize unit ranks fuzz/corpus formats/cases formats/parquet table/cases table/parquet_types)
if(TARGET rankfold_extension)
  rankfold_label(any-mpi python/functions)
endif()
