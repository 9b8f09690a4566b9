file(GLOB_RECURSE sources CONFIGURE_DEPENDS graph/*.cpp table/*.cpp text/*.cpp)
add_library(rankfold_jobs STATIC jobs.cpp ${sources})
# Jobs are so short that most of their time would go into headers, so each folder is compiled as one file.
set_target_properties(rankfold_jobs PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
foreach(source ${sources})
  string(REGEX REPLACE ".*/apps/([a-z]+)/.*" "\\1" folder ${source})
  set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${folder}_jobs)
endforeach()
set_source_files_properties(jobs.cpp PROPERTIES UNITY_GROUP table_jobs)
target_include_directories(rankfold_jobs PUBLIC .)
target_compile_options(rankfold_jobs PRIVATE ${RANKFOLD_WARNINGS})
target_link_libraries(rankfold_jobs PUBLIC rankfold::rankfold)

add_executable(rankfold main.cpp)
set_target_properties(rankfold PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
target_compile_options(rankfold PRIVATE ${RANKFOLD_WARNINGS})
target_link_libraries(rankfold PRIVATE rankfold_jobs)
# RE2 names some 80 libraries of Abseil, which the loader would search before the C++ library.
target_link_options(rankfold PRIVATE $<$<PLATFORM_ID:Linux>:LINKER:--as-needed>)

# The commands that stand in for Hadoop's find the program from their own place.
file(GLOB_RECURSE hadoop_files ${PROJECT_SOURCE_DIR}/hadoop/*)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${hadoop_files})
file(COPY ${PROJECT_SOURCE_DIR}/hadoop DESTINATION ${PROJECT_BINARY_DIR}/share/rankfold)

configure_file(${PROJECT_SOURCE_DIR}/bench/combining.py ${PROJECT_BINARY_DIR}/rankfold-combining COPYONLY)
file(COPY ${PROJECT_SOURCE_DIR}/inputs/streaming DESTINATION ${PROJECT_BINARY_DIR}/share/rankfold/inputs)

if(RANKFOLD_TESTS OR RANKFOLD_BENCH)
  add_subdirectory(examples)
endif()
