enable_language(C)  # FindHDF5 needs it
include(${CMAKE_CURRENT_LIST_DIR}/dependencies.cmake)
include(${CMAKE_CURRENT_LIST_DIR}/rankfold-targets.cmake)
