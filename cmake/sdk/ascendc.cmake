# The functions that kernel builds written for the vendor's toolkit call, at the path they include.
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
endfunction()

macro(ascendc_compile_definitions)
  target_compile_definitions(${ARGV})
endmacro()

macro(ascendc_include_directories)
  target_include_directories(${ARGV})
endmacro()

if(NOT TARGET host_intf_pub)
  add_library(host_intf_pub INTERFACE IMPORTED)
  target_link_libraries(host_intf_pub INTERFACE Foothill::ascendc)
endif()
