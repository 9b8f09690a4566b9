cmake_minimum_required(VERSION 3.22)
project(lengths LANGUAGES CXX)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()

set(RANKFOLD_URL "" CACHE STRING "A git URL to build Rankfold from, instead of the installed one")
if(RANKFOLD_URL)
  include(FetchContent)
  FetchContent_Declare(rankfold GIT_REPOSITORY ${RANKFOLD_URL} GIT_TAG HEAD)
  FetchContent_MakeAvailable(rankfold)
else()
  find_package(rankfold REQUIRED)
endif()

add_executable(lengths lengths.cpp)
target_link_libraries(lengths PRIVATE rankfold::rankfold)

enable_testing()
foreach(ranks 1 2)
  add_test(NAME on_${ranks}_ranks COMMAND ${MPIEXEC_EXECUTABLE} -n ${ranks} $<TARGET_FILE:lengths>
           ${CMAKE_CURRENT_SOURCE_DIR}/sample.txt --shortest 4 --quiet)
  set_tests_properties(on_${ranks}_ranks PROPERTIES
                       PASS_REGULAR_EXPRESSION "^4\t2\tpear\n5\t3\tapple\n$")
endforeach()
