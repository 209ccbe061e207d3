# find_package(Foothill) gives Foothill::Foothill, which is the headers and a client's libraries,
# and a target for each: Foothill::ascendcl, ::nnopbase, ::opapi and ::acl_op_compiler.
# For Ascend C it gives Foothill::ascendc and foothill_add_kernels.
include("${CMAKE_CURRENT_LIST_DIR}/../../../lib64/cmake/Foothill/FoothillTargets.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/../../../lib64/cmake/Foothill/FoothillKernels.cmake")

if(NOT TARGET Foothill::Foothill)
  add_library(Foothill::Foothill INTERFACE IMPORTED)
  set_target_properties(Foothill::Foothill PROPERTIES INTERFACE_LINK_LIBRARIES
                        "Foothill::opapi;Foothill::acl_op_compiler")
endif()
