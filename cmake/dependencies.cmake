# Every library but OpenMP is used as headers only. So the SDK needs none of them where it runs,
# and a cross build can use the host's copies.
include(FetchContent)

find_package(Threads REQUIRED)
find_package(OpenMP REQUIRED COMPONENTS CXX)
find_package(Python3 3.11 REQUIRED COMPONENTS Interpreter)

# Makes the target headers::<name> from the installed copy of `header`, or else from a download.
function(foothill_header_library name header repository tag include_folder)
  find_path(FOOTHILL_${name}_INCLUDE_DIR ${header})
  set(folder ${FOOTHILL_${name}_INCLUDE_DIR})
  if(NOT folder)
    message(STATUS "${header} is not installed: fetching ${repository} ${tag}")
    FetchContent_Declare(${name} GIT_REPOSITORY https://github.com/${repository}.git
                         GIT_TAG ${tag} GIT_SHALLOW ON SOURCE_SUBDIR headers-only)
    FetchContent_MakeAvailable(${name})
    set(folder ${${name}_SOURCE_DIR}/${include_folder})
  endif()
  add_library(headers::${name} INTERFACE IMPORTED)
  target_include_directories(headers::${name} INTERFACE ${folder})
endfunction()

foothill_header_library(highway hwy/highway.h google/highway 1.0.7 .)
foothill_header_library(fmt fmt/core.h fmtlib/fmt 9.1.0 include)
foothill_header_library(json nlohmann/json.hpp nlohmann/json v3.11.3 single_include)
foothill_header_library(cli11 CLI/CLI.hpp CLIUtils/CLI11 v2.4.1 include)
foothill_header_library(xxhash xxhash.h Cyan4973/xxHash v0.8.2 .)
