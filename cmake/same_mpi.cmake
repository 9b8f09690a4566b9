# A library that was built for another MPI fails much later, and obscurely: in the linker, or as two
# MPIs in one process.

# The ABI numbers of the MPIs that shared libraries are or need: 40 is Open MPI, and 12 is MPICH.
function(rankfold_mpi_numbers result)
  set(numbers "")
  foreach(library ${ARGN})
    execute_process(COMMAND ${CMAKE_OBJDUMP} -p ${library} OUTPUT_VARIABLE headers ERROR_QUIET)
    if(headers MATCHES "(NEEDED|SONAME) +libmpi(ch)?\\.so\\.([0-9]+)")
      list(APPEND numbers ${CMAKE_MATCH_3})
    endif()
  endforeach()
  set(${result} "${numbers}" PARENT_SCOPE)
endfunction()

function(rankfold_require_same_mpi name)
  rankfold_mpi_numbers(ours ${MPI_CXX_LIBRARIES})
  foreach(library ${ARGN})
    rankfold_mpi_numbers(theirs ${library})
    if(ours AND theirs AND NOT theirs IN_LIST ours)
      list(JOIN MPI_CXX_LIBRARIES " " found)
      message(FATAL_ERROR
        "${name} was built for another MPI than the one that was found.\n"
        "  ${name}: ${library}, which needs libmpi.so.${theirs}\n"
        "  MPI: ${found}\n"
        "Name a matching ${name} in CMAKE_PREFIX_PATH, or choose its MPI with -DMPI_CXX_COMPILER, "
        "in a new build directory.")
    endif()
  endforeach()
endfunction()
