cmake_minimum_required(VERSION 3.22)
project(rankfold VERSION 0.1.0 DESCRIPTION "MapReduce and graph toolkit on MPI" LANGUAGES C CXX)

option(RANKFOLD_TESTS "Build the tests" OFF)
option(RANKFOLD_BENCH "Build the generators and peers of the benchmarks" OFF)
option(RANKFOLD_APPS "Build the rankfold command" ${PROJECT_IS_TOP_LEVEL})
option(RANKFOLD_WERROR "Treat warnings in the source as errors" OFF)

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)

include(GNUInstallDirs)
include(cmake/dependencies.cmake)

set(RANKFOLD_WARNINGS -Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wsign-conversion
    $<$<BOOL:${RANKFOLD_WERROR}>:-Werror>)

add_subdirectory(src)
if(RANKFOLD_APPS)
  add_subdirectory(apps)
endif()
if(RANKFOLD_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
if(RANKFOLD_BENCH)
  add_subdirectory(bench)
endif()
if(PROJECT_IS_TOP_LEVEL)
  include(cmake/install.cmake)
endif()
