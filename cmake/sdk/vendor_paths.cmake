# Run by `cmake --install`: the other places where builds written for the vendor's toolkit look.
set(root "$ENV{DESTDIR}${CMAKE_INSTALL_PREFIX}")

function(foothill_link link target)
  cmake_path(GET link PARENT_PATH folder)
  file(MAKE_DIRECTORY "${root}/${folder}")
  file(CREATE_LINK "${target}" "${root}/${link}" SYMBOLIC)
endfunction()

foothill_link(runtime/include ../include)
foothill_link(acllib/include ../include)
foothill_link(acllib/lib64 ../lib64)
foreach(library ascendcl nnopbase opapi acl_op_compiler ascend_hal)
  foothill_link(runtime/lib64/lib${library}.so ../../lib64/lib${library}.so)
  foothill_link(runtime/lib64/stub/lib${library}.so ../../../lib64/lib${library}.so)
endforeach()
# The vendor splits the host framework over these.
foreach(library tiling_api register platform)
  foothill_link(lib64/lib${library}.so libascendc.so)
endforeach()

# Foothill has no such libraries, but what builds want of them is in these. They are linker scripts
# with the names of archives, so that no program ever loads one in place of its own.
function(foothill_stand_in library)
  foreach(name ${ARGN})
    file(WRITE "${root}/lib64/lib${name}.a" "INPUT(lib${library}.so)\n")
  endforeach()
endfunction()
foothill_stand_in(ascendcl
  ascend_dump ascendalog c_sec error_manager mmpa profapi runtime slog unified_dlog)
foothill_stand_in(ascendc
  ascendc_runtime exe_graph graph_base metadef opp_registry rt2_registry)

# Writes a file in which <UP> is the way from its folder to the SDK's.
function(foothill_write_relative path contents)
  cmake_path(GET path PARENT_PATH folder)
  string(REGEX REPLACE "[^/]+" ".." UP "${folder}")
  string(REPLACE "<UP>" "${UP}" contents "${contents}")
  file(WRITE "${root}/${path}" "${contents}")
endfunction()

set(platform ${foothill_processor}-linux)
foreach(folder compiler/tikcpp/ascendc_kernel_cmake tools/tikcpp/ascendc_kernel_cmake
               ${platform}/tikcpp/ascendc_kernel_cmake ascendc_devkit/tikcpp/samples/cmake)
  foothill_write_relative(${folder}/ascendc.cmake [[
include("${CMAKE_CURRENT_LIST_DIR}/<UP>/lib64/cmake/Foothill/ascendc.cmake")
]])
endforeach()
foothill_link(compiler/tikcpp/tikcfw ../../include/ascendc)
foothill_link(compiler/tikcpp/include ../../include/ascendc)
foothill_link(${platform}/include ../include)
foothill_link(${platform}/lib64 ../lib64)

# Scripts and not links, which a wheel would turn into copies that cannot find the SDK.
foreach(folder bin compiler/ccec_compiler/bin tools/ccec_compiler/bin ${platform}/ccec_compiler/bin)
  foreach(name bisheng ccec)
    foothill_write_relative(${folder}/${name} [[
#!/bin/sh
exec "$(dirname "$(readlink -f "$0")")/<UP>/libexec/foothill-kernel-compiler" bisheng "$@"
]])
    file(CHMOD "${root}/${folder}/${name}" PERMISSIONS OWNER_READ OWNER_WRITE OWNER_EXECUTE
         GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)
  endforeach()
endforeach()

# The vendor's script is in the folder above the SDK. That folder is ours to write to only when
# the SDK has the vendor's name for it, or is the one that build.sh makes.
get_filename_component(absolute_root "${root}" ABSOLUTE)
if(absolute_root MATCHES "/(latest|build/sdk)$")
  get_filename_component(name "${absolute_root}" NAME)
  set(script "${absolute_root}/../set_env.sh")
  set(contents "# shellcheck shell=bash\n. \"$(dirname \"\${BASH_SOURCE[0]:-$0}\")/${name}/set_env.sh\"\n")
  if(NOT EXISTS "${script}")
    file(WRITE "${script}" "${contents}")
  endif()
  file(READ "${script}" found)
  if(NOT found STREQUAL contents)
    message(WARNING "${script} is not Foothill's and was left alone: source ${name}/set_env.sh")
  endif()
endif()
