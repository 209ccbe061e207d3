# The Python package. An SDK has it in python/foothill; in a wheel, it has the SDK inside it.
find_package(Python3 3.11 REQUIRED COMPONENTS Interpreter Development.Module)

if(SKBUILD)
  set(package ${SKBUILD_PLATLIB_DIR}/foothill)
  set(libraries $ORIGIN/sdk/lib64)
else()
  set(package python/foothill)
  set(libraries $ORIGIN/../../lib64)
endif()

foothill_sources(sources ${PROJECT_SOURCE_DIR}/src/python)
add_library(foothill_python MODULE ${sources})
target_link_libraries(foothill_python PRIVATE foothill_private opapi Python3::Module ${CMAKE_DL_LIBS})
foothill_reuse_precompiled(precompiled foothill_python)
# The stable API of 3.11, so that one build serves every later Python.
target_compile_definitions(foothill_python PRIVATE Py_LIMITED_API=0x030B0000)
target_link_options(foothill_python PRIVATE LINKER:--disable-new-dtags)
set_target_properties(foothill_python PROPERTIES PREFIX "" OUTPUT_NAME _native SUFFIX .abi3.so
                      INSTALL_RPATH ${libraries})

set(generator ${PROJECT_SOURCE_DIR}/tools/generate_python.py)
add_custom_command(
  OUTPUT _operators.py
  COMMAND ${Python3_EXECUTABLE} -B ${generator} ${PROJECT_VERSION} _operators.py
  DEPENDS parameters.toml ${generator_inputs})
add_custom_target(foothill_python_functions ALL DEPENDS _operators.py)

install(TARGETS foothill_python LIBRARY DESTINATION ${package})
install(DIRECTORY foothill/ DESTINATION ${package} PATTERN __pycache__ EXCLUDE)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/_operators.py DESTINATION ${package})
