# What keeps a build short: ccache, precompiled headers and unity files.
include(CMakeDependentOption)

# A build without precompiled headers, such as lint's, is for seeing each file by itself.
cmake_dependent_option(FOOTHILL_UNITY_BUILD "Compile some folders as one file each" ON
                       "NOT CMAKE_DISABLE_PRECOMPILE_HEADERS" OFF)

# ccache is used if it is installed and no other launcher is chosen.
find_program(ccache ccache NO_CACHE)
if(ccache AND NOT DEFINED CMAKE_CXX_COMPILER_LAUNCHER)
  set(CMAKE_CXX_COMPILER_LAUNCHER
      sh ${CMAKE_CURRENT_LIST_DIR}/ccache.sh ${PROJECT_SOURCE_DIR} ${ccache})
  add_compile_options($<$<CXX_COMPILER_ID:GNU>:-fpch-preprocess>
                      "$<$<CXX_COMPILER_ID:Clang>:SHELL:-Xclang -fno-pch-timestamp>")
endif()

# Makes the target `name`, whose only job is to precompile the headers that follow.
function(foothill_precompile name)
  file(CONFIGURE OUTPUT ${name}.cc CONTENT "\n")
  add_library(${name} OBJECT EXCLUDE_FROM_ALL ${CMAKE_CURRENT_BINARY_DIR}/${name}.cc)
  target_link_libraries(${name} PRIVATE foothill_private)
  target_precompile_headers(${name} PRIVATE ${ARGN})
endfunction()

# Lets the targets that follow use the headers that `name` has precompiled. They must agree with it
# on OpenMP, and on whether they optimise at all.
function(foothill_reuse_precompiled name)
  if(CMAKE_DISABLE_PRECOMPILE_HEADERS)
    return()
  endif()
  foreach(target ${ARGN})
    target_precompile_headers(${target} REUSE_FROM ${name})
    # A program would otherwise get -fPIE, which the header was not compiled with.
    target_compile_options(${target} PRIVATE -fPIC)
    if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 13)
      # A precompiled header loses the pragmas with which std::string silences these.
      target_compile_options(${target} PRIVATE -Wno-array-bounds -Wno-stringop-overflow)
    endif()
  endforeach()
endfunction()

# Compiles the target's sources in each of the folders that follow as one file, so that the
# templates they share are compiled once. Private names must differ within such a folder. Lint reads
# the list of these sources, and checks that each also compiles by itself.
set(FOOTHILL_UNITY_LIST ${PROJECT_BINARY_DIR}/unity_sources.txt)
file(WRITE ${FOOTHILL_UNITY_LIST} "")
function(foothill_unity_folders target)
  get_target_property(sources ${target} SOURCES)
  foreach(source ${sources})
    cmake_path(GET source PARENT_PATH folder)
    cmake_path(RELATIVE_PATH folder)
    get_source_file_property(is_apart ${source} SKIP_UNITY_BUILD_INCLUSION)
    if(folder IN_LIST ARGN AND NOT is_apart)
      string(MAKE_C_IDENTIFIER ${folder} group)
      set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${group})
      file(APPEND ${FOOTHILL_UNITY_LIST} "${source}\n")
    endif()
  endforeach()
  if(FOOTHILL_UNITY_BUILD)
    set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
    # g++ takes each included source for a header, in which a private type would be a mistake.
    target_compile_options(${target} PRIVATE $<$<CXX_COMPILER_ID:GNU>:-Wno-subobject-linkage>)
  endif()
endfunction()
