# A cross build has no GoogleTest library to link, so it compiles the packaged sources.
if(CMAKE_CROSSCOMPILING)
  add_subdirectory(/usr/src/googletest googletest EXCLUDE_FROM_ALL SYSTEM)
else()
  find_package(GTest REQUIRED)
endif()

add_library(operator_calls STATIC ${FOOTHILL_GENERATED}/operator_calls.cc)
target_include_directories(operator_calls PUBLIC .)
target_link_libraries(operator_calls PUBLIC foothill_private opapi)

# The Python tests call operators through this program, so they can check any build of it.
add_executable(call_runner support/call_runner.cc)
target_link_libraries(call_runner PRIVATE operator_calls headers::json)

foothill_reuse_precompiled(precompiled operator_calls call_runner)

# A header that was precompiled with debug information also serves programs that have none.
foothill_precompile(precompiled_for_tests <base/precompiled.h> <gtest/gtest.h>)
target_link_libraries(precompiled_for_tests PRIVATE GTest::gtest_main)
target_compile_options(precompiled_for_tests PRIVATE -O0 -g1)

# One program for each folder, which is named for the layer that it tests.
function(foothill_test_program layer)
  file(GLOB sources CONFIGURE_DEPENDS ${layer}/*_test.cc)
  add_executable(${layer}_test ${sources})
  target_include_directories(${layer}_test PRIVATE .)
  target_link_libraries(${layer}_test PRIVATE foothill_private GTest::gtest_main ${ARGN})
  # The tests' own code is not worth optimising.
  target_compile_options(${layer}_test PRIVATE -O0)
  foothill_reuse_precompiled(precompiled_for_tests ${layer}_test)
endfunction()

foothill_test_program(base opapi)
foothill_test_program(runtime opapi)
foothill_test_program(opbase opapi)
foothill_test_program(kernels foothill_kernels ascendcl)
foothill_test_program(ops opapi)
foothill_test_program(ascendc ascendc)
target_compile_options(ascendc_test PRIVATE -g1)
add_test(NAME ascendc COMMAND ascendc_test)

# The Python tests build these as a user would. This shows them to clang-tidy.
file(GLOB sources CONFIGURE_DEPENDS ascendc/programs/*.cpp check/*/*.cpp)
add_library(ascendc_programs OBJECT EXCLUDE_FROM_ALL ${sources})
target_link_libraries(ascendc_programs PRIVATE foothill_private ascendc)
file(GLOB sources CONFIGURE_DEPENDS ascendc/programs/ascend950/*.cpp)
target_sources(ascendc_programs PRIVATE ${sources})
set_source_files_properties(${sources} PROPERTIES COMPILE_DEFINITIONS __CCE_AICORE__=310)

foreach(layer base runtime opbase)
  add_test(NAME ${layer} COMMAND ${layer}_test)
  set_tests_properties(${layer} PROPERTIES LABELS runtime TIMEOUT 600)
endforeach()

set(suppress_all FOOTHILL_SUPPRESS_ALL="${CMAKE_CURRENT_SOURCE_DIR}/check/suppress_all.txt")

foothill_test_program(check opapi)
target_compile_definitions(check_test PRIVATE ${suppress_all})
add_test(NAME check COMMAND check_test)
set_tests_properties(check PROPERTIES LABELS runtime TIMEOUT 600)

add_executable(hardening check/hardening.cc)
target_link_libraries(hardening PRIVATE foothill_private opapi Threads::Threads)
target_compile_options(hardening PRIVATE -O0)
if(CMAKE_CROSSCOMPILING)
  target_compile_definitions(hardening PRIVATE FOOTHILL_EMULATED)
endif()
function(foothill_trial trial checking)
  add_test(NAME ${trial}_check_${checking} COMMAND hardening ${trial})
  set_tests_properties(${trial}_check_${checking} PROPERTIES ENVIRONMENT FOOTHILL_CHECK=${checking}
                       FAIL_REGULAR_EXPRESSION "foothill: " TIMEOUT 300 LABELS "${ARGN}")
endfunction()
foothill_trial(allocation_failures off)
foreach(checking off on)
  foothill_trial(soak ${checking} runtime)
  foothill_trial(static_destructors ${checking} runtime)
  foothill_trial(exit ${checking})
  # The sanitizers' and qemu's own locks do not survive a fork among threads.
  if(NOT FOOTHILL_SANITIZE AND NOT CMAKE_CROSSCOMPILING)
    foothill_trial(fork ${checking})
  endif()
endforeach()

# With libFuzzer it searches. In any other build it replays the inputs that were kept.
file(GLOB sources CONFIGURE_DEPENDS fuzz/*.cc)
add_executable(fuzz ${sources})
target_compile_definitions(fuzz PRIVATE ${suppress_all})
target_link_libraries(fuzz PRIVATE operator_calls foothill_cli)
if(FOOTHILL_SANITIZE MATCHES "fuzzer")
  target_compile_definitions(fuzz PRIVATE FOOTHILL_WITH_LIBFUZZER)
  target_link_options(fuzz PRIVATE -fsanitize=fuzzer)
else()
  target_compile_options(fuzz PRIVATE -O0)
  add_test(NAME fuzz_inputs COMMAND fuzz ${CMAKE_CURRENT_SOURCE_DIR}/fuzz/inputs)
endif()

if(CMAKE_SYSTEM_PROCESSOR STREQUAL "aarch64")
  set(targets scalar neon)
else()
  set(targets scalar avx2 avx512)
endif()
foreach(simd ${targets})
  foreach(layer kernels ops)
    add_test(NAME ${layer}_${simd} COMMAND ${layer}_test)
    set_tests_properties(${layer}_${simd} PROPERTIES ENVIRONMENT FOOTHILL_SIMD=${simd} TIMEOUT 1200
                         SKIP_REGULAR_EXPRESSION "lacks the instruction set")
  endforeach()
endforeach()
