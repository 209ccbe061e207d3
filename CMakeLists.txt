cmake_minimum_required(VERSION 3.25)
project(Foothill VERSION 0.1.0 LANGUAGES CXX)

option(FOOTHILL_BUILD_TESTS "Build the tests and the benchmark's helper" OFF)
option(FOOTHILL_ALL_SIMD_TARGETS "Build AVX-512 as well as AVX2" ON)
option(FOOTHILL_WARNINGS_AS_ERRORS "Fail on a compiler warning" OFF)
set(FOOTHILL_SANITIZE "" CACHE STRING "A value for -fsanitize=, such as address,undefined or thread")

if(NOT CMAKE_SYSTEM_NAME STREQUAL "Linux" OR NOT CMAKE_SYSTEM_PROCESSOR MATCHES "^(x86_64|aarch64)$")
  message(FATAL_ERROR "Foothill runs on Linux, on x86-64 and aarch64")
endif()
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()

include(cmake/compiler.cmake)
include(cmake/dependencies.cmake)
include(cmake/generate.cmake)

add_subdirectory(src)
include(cmake/sdk.cmake)

if(FOOTHILL_BUILD_TESTS)
  enable_testing()
  add_subdirectory(tests)
  add_subdirectory(bench)
  add_subdirectory(examples)
endif()
