# A folder's .cc files are its sources, so a new file needs no entry here.
function(foothill_sources variable)
  list(TRANSFORM ARGN APPEND /*.cc OUTPUT_VARIABLE patterns)
  file(GLOB_RECURSE found CONFIGURE_DEPENDS ${patterns})
  set(${variable} ${found} PARENT_SCOPE)
endfunction()

function(foothill_shared_library name)
  add_library(${name} SHARED ${ARGN})
  set(exports ${PROJECT_SOURCE_DIR}/cmake/exports.map)
  target_link_libraries(${name} PRIVATE foothill_private)
  target_include_directories(${name} INTERFACE $<INSTALL_INTERFACE:include>)
  # Never unloaded, because a stream's worker may still be running.
  target_link_options(${name} PRIVATE "LINKER:--version-script=${exports}" LINKER:-z,nodelete
                      LINKER:-Bsymbolic-functions)
  # DT_RPATH, unlike DT_RUNPATH, lets the program's own path choose the OpenMP and C++ runtimes.
  # Conda's PyTorch cannot load once the system's older ones have.
  target_link_options(${name} PRIVATE LINKER:--disable-new-dtags)
  set_target_properties(${name} PROPERTIES INSTALL_RPATH $ORIGIN LINK_DEPENDS ${exports})
endfunction()

add_library(foothill_private INTERFACE)
target_include_directories(foothill_private INTERFACE
  ${PROJECT_SOURCE_DIR}/include ${CMAKE_CURRENT_SOURCE_DIR}
  ${FOOTHILL_GENERATED}/include ${FOOTHILL_GENERATED})
# Before version 2.34, glibc keeps threads and dlopen in libraries of their own.
target_link_libraries(foothill_private INTERFACE headers::fmt Threads::Threads ${CMAKE_DL_LIBS})

foothill_sources(sources base runtime check acl plugin/runtime)
foothill_shared_library(ascendcl ${sources} ${FOOTHILL_GENERATED}/refusals/ascendcl.cc)
target_link_libraries(ascendcl PRIVATE headers::json OpenMP::OpenMP_CXX)

foothill_sources(sources opbase)
foothill_shared_library(nnopbase ${sources})
target_link_libraries(nnopbase PUBLIC ascendcl)

foothill_sources(sources kernels)
add_library(foothill_kernels STATIC ${sources})
target_link_libraries(foothill_kernels PRIVATE foothill_private headers::highway ascendcl)

foothill_sources(sources loops ops)
file(GLOB_RECURSE entry_points ${FOOTHILL_GENERATED}/ops/*.cc)
# In a formula, integers wrap. Neither errno nor a trap is ever looked at, and both prevent vectors.
file(GLOB formulas ops/*/formulas.cc)
set_source_files_properties(${formulas} PROPERTIES SKIP_PRECOMPILE_HEADERS ON
                            COMPILE_OPTIONS "-fwrapv;-fno-math-errno;-fno-trapping-math")
foothill_shared_library(opapi ${sources} ${entry_points} ${FOOTHILL_GENERATED}/refusals/opapi.cc)
target_link_libraries(opapi PUBLIC nnopbase PRIVATE foothill_kernels headers::highway)

foothill_sources(sources ascendc)
foothill_shared_library(ascendc ${sources})
target_link_libraries(ascendc PUBLIC opapi)
target_include_directories(ascendc PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include/ascendc>
                           $<INSTALL_INTERFACE:include/ascendc>)

foothill_sources(sources plugin/legacy)
foothill_shared_library(acl_op_compiler ${sources} ${FOOTHILL_GENERATED}/refusals/acl_op_compiler.cc)
target_link_libraries(acl_op_compiler PRIVATE ascendcl)

add_subdirectory(plugin)

# What rewrites a kernel's source. It needs no simulator.
foothill_sources(sources cli/rewriter)
add_library(foothill_rewriter STATIC ${sources})
target_link_libraries(foothill_rewriter PUBLIC foothill_private ascendcl ${CMAKE_DL_LIBS})

foothill_sources(sources cli)
list(FILTER sources EXCLUDE REGEX "/cli/(main|npu_smi|kernel_compiler|rewriter/.*).cc$")
add_library(foothill_cli STATIC ${sources})
target_link_libraries(foothill_cli PUBLIC foothill_rewriter ascendc
                      PRIVATE headers::json headers::xxhash)

add_executable(foothill cli/main.cc)
target_link_libraries(foothill PRIVATE foothill_cli headers::cli11)
target_compile_definitions(foothill PRIVATE FOOTHILL_VERSION="${PROJECT_VERSION}")

add_executable(foothill-kernel-compiler cli/kernel_compiler.cc)
target_link_libraries(foothill-kernel-compiler PRIVATE foothill_cli)

add_executable(npu-smi cli/npu_smi.cc cli/standard_streams.cc)
target_link_libraries(npu-smi PRIVATE foothill_private ascendcl)
set_target_properties(foothill foothill-kernel-compiler npu-smi PROPERTIES
                      INSTALL_RPATH $ORIGIN/../lib64)

# ascendcl is left out, because OpenMP changes what the standard headers mean.
foothill_precompile(precompiled <base/precompiled.h>)
foothill_reuse_precompiled(precompiled nnopbase foothill_kernels opapi ascendc foothill_rewriter
                           foothill_cli foothill-kernel-compiler)

# Kernels and formulas stay in separate files, because Highway includes such a file in itself.
file(GLOB folders LIST_DIRECTORIES true RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} loops/* ops/*)
set_source_files_properties(${formulas} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
foothill_unity_folders(opapi loops ${folders})
# It sets a macro before it includes fmt.
set_source_files_properties(base/text.cc PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
foothill_unity_folders(ascendcl base runtime check acl plugin/runtime)
foothill_unity_folders(acl_op_compiler plugin/legacy)
foothill_unity_folders(nnopbase opbase)
foothill_unity_folders(ascendc ascendc/ascend950 ascendc/calls ascendc/core ascendc/front_end
                       ascendc/host)
foothill_unity_folders(foothill_cli cli cli/kernel_build cli/missing cli/project)

# The command spends its time waiting for the compiler, so its own code is optimised less.
target_compile_options(foothill_cli PRIVATE $<$<CONFIG:Release>:-O1>)
target_compile_options(foothill PRIVATE -O0)
