# The operators' headers and entry points are generated when configuring, so that they exist for
# every target and for clang-tidy. A change to an input configures again.
set(FOOTHILL_GENERATED ${PROJECT_BINARY_DIR}/generated)

file(GLOB generator_inputs CONFIGURE_DEPENDS src/ops/*.toml src/ops/*/*.toml tools/*.py
     src/plugin/*.toml src/plugin/operators.txt)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${generator_inputs})
execute_process(
  COMMAND ${Python3_EXECUTABLE} -B ${PROJECT_SOURCE_DIR}/tools/generate_operators.py
          code ${FOOTHILL_GENERATED}
  COMMAND_ERROR_IS_FATAL ANY)
