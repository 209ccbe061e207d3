# The functions that kernel builds written for the vendor's toolkit call. They find this file
# through those that vendor_paths.cmake writes.
find_package(Foothill REQUIRED CONFIG PATHS "${CMAKE_CURRENT_LIST_DIR}/../../.." NO_DEFAULT_PATH)

# Such builds name the SDK's libraries bare, as `ascendcl`.
link_directories("${CMAKE_CURRENT_LIST_DIR}/../../../lib64")

# ascendc_library(<name> [STATIC | SHARED] <source>...)
function(ascendc_library name)
  set(kind STATIC)
  if(ARGV1 MATCHES "^(STATIC|SHARED)$")
    list(POP_FRONT ARGN kind)
  endif()
  add_library(${name} ${kind})
  set_target_properties(${name} PROPERTIES POSITION_INDEPENDENT_CODE ON)
  foothill_add_kernels(${name} ${ARGN})
  if(kind STREQUAL "SHARED")
    # Such builds look for it in lib/, both where it is built and where it is installed.
    set(link "${CMAKE_BINARY_DIR}/lib/$<TARGET_FILE_NAME:${name}>")
    add_custom_command(TARGET ${name} POST_BUILD
      COMMAND "${CMAKE_COMMAND}" -E make_directory "${CMAKE_BINARY_DIR}/lib"
      COMMAND sh -c [[test -e "$1" || ln -sf "$0" "$1"]] "$<TARGET_FILE:${name}>" "${link}"
      VERBATIM)
    install(TARGETS ${name} LIBRARY DESTINATION lib OPTIONAL)
  endif()
endfunction()

macro(ascendc_compile_definitions)
  target_compile_definitions(${ARGV})
endmacro()

macro(ascendc_include_directories)
  target_include_directories(${ARGV})
endmacro()

# ascendc_compile_options(<target> <scope> <option>...)
#
# The options never reach the target's users, whose compiler would not know the vendor's.
function(ascendc_compile_options target)
  list(FILTER ARGN EXCLUDE REGEX "^(PRIVATE|PUBLIC|INTERFACE)$")
  # CMake would split no "SHELL:" for the launchers' headers, and would drop a second -mllvm.
  list(TRANSFORM ARGN REPLACE "^SHELL:(.*)" "\\1")
  string(REGEX REPLACE "-mllvm[; ]+" "-mllvm=" options "${ARGN}")
  string(REGEX REPLACE " +-" ";-" options "${options}")
  target_compile_options(${target} PRIVATE ${options})
endfunction()

function(ascendc_fatbin_library name)
  message(FATAL_ERROR "${name}: Foothill can neither make nor load a device's binary. "
                      "Use ascendc_library.")
endfunction()

if(NOT TARGET host_intf_pub)
  add_library(host_intf_pub INTERFACE IMPORTED)
  target_link_libraries(host_intf_pub INTERFACE Foothill::ascendc)
endif()
