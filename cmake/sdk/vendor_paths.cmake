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
