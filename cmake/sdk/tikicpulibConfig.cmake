# find_package(tikicpulib) gives tikicpulib::<chip> for programs that use ICPU_RUN_KF. Each chip has
# its own spelling and a lower-case one.

# Puts Foothill's step for kernels in front of the compiler, for each target that links the package.
function(foothill_compile_direct_kernels folder tool)
  get_property(targets DIRECTORY "${folder}" PROPERTY BUILDSYSTEM_TARGETS)
  foreach(target IN LISTS targets)
    get_property(libraries TARGET ${target} PROPERTY LINK_LIBRARIES)
    get_property(launcher TARGET ${target} PROPERTY CXX_COMPILER_LAUNCHER)
    if(libraries MATCHES "tikicpulib::" AND NOT launcher MATCHES "foothill-kernel-compiler")
      set_property(TARGET ${target} PROPERTY CXX_COMPILER_LAUNCHER "${tool}" direct ${launcher})
    endif()
  endforeach()
  get_property(folders DIRECTORY "${folder}" PROPERTY SUBDIRECTORIES)
  foreach(inner IN LISTS folders)
    foothill_compile_direct_kernels("${inner}" "${tool}")
  endforeach()
endfunction()

function(foothill_define_tikicpulib)
  # The SDK has this file at two depths.
  find_program(tool foothill-kernel-compiler NO_CACHE NO_DEFAULT_PATH REQUIRED
               PATHS "${CMAKE_CURRENT_LIST_DIR}/../../.." "${CMAKE_CURRENT_LIST_DIR}/../../../.."
               PATH_SUFFIXES libexec)
  get_filename_component(libexec "${tool}" DIRECTORY)
  include("${libexec}/../lib64/cmake/Foothill/FoothillConfig.cmake")
  cmake_language(EVAL CODE "cmake_language(DEFER DIRECTORY [[${CMAKE_SOURCE_DIR}]] CALL
                            foothill_compile_direct_kernels [[${CMAKE_SOURCE_DIR}]] [[${tool}]])")

  execute_process(COMMAND "${tool}" chips OUTPUT_VARIABLE lines OUTPUT_STRIP_TRAILING_WHITESPACE
                  COMMAND_ERROR_IS_FATAL ANY)
  string(REPLACE "\n" ";" lines "${lines}")
  foreach(line IN LISTS lines)
    string(REPLACE " " ";" flags "${line}")
    list(POP_FRONT flags chip)
    list(FILTER flags EXCLUDE REGEX "^-O") # The build's own choice stands.
    string(TOLOWER ${chip} lower_case)
    foreach(name tikicpulib::${chip} tikicpulib::${lower_case})
      if(NOT TARGET ${name})
        add_library(${name} INTERFACE IMPORTED)
        target_link_libraries(${name} INTERFACE Foothill::ascendc)
        target_compile_features(${name} INTERFACE cxx_std_17)
        target_compile_options(${name} INTERFACE ${flags})
        target_compile_definitions(${name} INTERFACE __CCE_KT_TEST__=1 ASCENDC_CPU_DEBUG=1)
        # Such builds name the SDK's libraries bare, as `ascendcl`.
        target_link_directories(${name} INTERFACE "${libexec}/../lib64")
      endif()
    endforeach()
  endforeach()
endfunction()

foothill_define_tikicpulib()
