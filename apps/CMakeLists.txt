file(GLOB_RECURSE sources CONFIGURE_DEPENDS graph/*.cpp table/*.cpp text/*.cpp)
add_library(rankfold_jobs STATIC jobs.cpp ${sources})
# The table jobs are so short that nearly all their time would go into headers.
list(FILTER sources INCLUDE REGEX "/apps/table/")
set_target_properties(rankfold_jobs PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
set_source_files_properties(jobs.cpp ${sources} PROPERTIES UNITY_GROUP table_jobs)
target_include_directories(rankfold_jobs PUBLIC .)
target_compile_options(rankfold_jobs PRIVATE ${RANKFOLD_WARNINGS})
target_link_libraries(rankfold_jobs PUBLIC rankfold::rankfold)

add_executable(rankfold main.cpp)
set_target_properties(rankfold PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
target_compile_options(rankfold PRIVATE ${RANKFOLD_WARNINGS})
target_link_libraries(rankfold PRIVATE rankfold_jobs)

# The commands that stand in for Hadoop's find the program from their own place.
file(GLOB_RECURSE hadoop_files ${PROJECT_SOURCE_DIR}/hadoop/*)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${hadoop_files})
file(COPY ${PROJECT_SOURCE_DIR}/hadoop DESTINATION ${PROJECT_BINARY_DIR}/share/rankfold)

configure_file(${PROJECT_SOURCE_DIR}/bench/combining.py ${PROJECT_BINARY_DIR}/rankfold-combining COPYONLY)
file(COPY ${PROJECT_SOURCE_DIR}/inputs/streaming DESTINATION ${PROJECT_BINARY_DIR}/share/rankfold/inputs)

if(RANKFOLD_TESTS OR RANKFOLD_BENCH)
  add_subdirectory(examples)
endif()
