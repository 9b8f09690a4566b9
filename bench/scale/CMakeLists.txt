add_executable(many_ranks collectives.cpp heap.cpp main.cpp world.cpp)
target_compile_options(many_ranks PRIVATE ${RANKFOLD_WARNINGS})
target_link_libraries(many_ranks PRIVATE rankfold_jobs)
# Boost.MPI must find this program's MPI functions too.
set_target_properties(many_ranks PROPERTIES ENABLE_EXPORTS ON RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bench)
