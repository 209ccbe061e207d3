get_filename_component(foothill_sdk "${CMAKE_CURRENT_LIST_DIR}/../../.." ABSOLUTE)
set(CMAKE_ASC_COMPILER "${foothill_sdk}/bin/bisheng" CACHE FILEPATH "The Ascend C compiler")
set(CMAKE_ASC_COMPILER_ENV_VAR ASC_COMPILER)
if(NOT CMAKE_AR)
  find_program(CMAKE_AR ar REQUIRED)
endif()

# Its preference as a linker outranks that of C++, since it adds the simulator's libraries.
file(CONFIGURE OUTPUT "${CMAKE_PLATFORM_INFO_DIR}/CMakeASCCompiler.cmake" @ONLY CONTENT [[
set(CMAKE_ASC_COMPILER "@CMAKE_ASC_COMPILER@")
set(CMAKE_ASC_COMPILER_ENV_VAR ASC_COMPILER)
set(CMAKE_ASC_COMPILER_LOADED 1)
set(CMAKE_ASC_SOURCE_FILE_EXTENSIONS asc)
set(CMAKE_ASC_OUTPUT_EXTENSION .o)
set(CMAKE_ASC_LINKER_PREFERENCE 40)
set(CMAKE_ASC_LINKER_PREFERENCE_PROPAGATES 1)
]])
