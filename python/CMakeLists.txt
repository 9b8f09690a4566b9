# The package is whole in the build directory, so PYTHONPATH=build/python is enough to use it.
set(package ${PROJECT_BINARY_DIR}/python/rankfold)

file(GLOB sources CONFIGURE_DEPENDS extension/*.cpp)
Python3_add_library(rankfold_extension MODULE WITH_SOABI ${sources}
                    ${PROJECT_SOURCE_DIR}/src/rankfold/columns/arrow/message.cpp)
set_target_properties(rankfold_extension PROPERTIES
  OUTPUT_NAME _native LIBRARY_OUTPUT_DIRECTORY ${package} CXX_VISIBILITY_PRESET hidden
  UNITY_BUILD ON)
target_include_directories(rankfold_extension PRIVATE ${PROJECT_SOURCE_DIR}/src)
target_compile_features(rankfold_extension PRIVATE cxx_std_20)
target_compile_options(rankfold_extension PRIVATE ${RANKFOLD_WARNINGS})
target_link_libraries(rankfold_extension PRIVATE pybind11::headers)

file(GLOB modules CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/rankfold
     rankfold/*.py rankfold/*.pyi rankfold/py.typed)
foreach(module ${modules})
  configure_file(rankfold/${module} ${package}/${module} COPYONLY)
endforeach()
# The package runs the command that is in its own bin/.
file(MAKE_DIRECTORY ${package}/bin)
file(CREATE_LINK ../../../rankfold ${package}/bin/rankfold SYMBOLIC)

# Debian's Python has folders of its own under /usr, and the prefix is known only when installing.
set(python python${Python3_VERSION_MAJOR}.${Python3_VERSION_MINOR})
install(CODE "
  set(site lib/${python}/site-packages)
  if(EXISTS /etc/debian_version AND CMAKE_INSTALL_PREFIX MATCHES \"/usr$\")
    set(site lib/python3/dist-packages)
  elseif(EXISTS /etc/debian_version AND CMAKE_INSTALL_PREFIX STREQUAL /usr/local)
    set(site lib/${python}/dist-packages)
  endif()" COMPONENT python)
set(installed \${site}/rankfold)
if(SKBUILD)
  set(installed rankfold)
endif()
list(TRANSFORM modules PREPEND rankfold/)
install(TARGETS rankfold_extension DESTINATION ${installed} COMPONENT python)
install(FILES ${modules} DESTINATION ${installed} COMPONENT python)
if(SKBUILD)  # a wheel has no links
  install(TARGETS rankfold DESTINATION ${installed}/bin COMPONENT python)
else()
  file(RELATIVE_PATH command /lib/${python}/site-packages/rankfold/bin /${CMAKE_INSTALL_BINDIR}/rankfold)
  file(CREATE_LINK ${command} ${CMAKE_CURRENT_BINARY_DIR}/installed_command SYMBOLIC)
  install(FILES ${CMAKE_CURRENT_BINARY_DIR}/installed_command DESTINATION ${installed}/bin
          RENAME rankfold COMPONENT python)
endif()
