# find_package(Foothill) gives Foothill::Foothill, which is the headers and all of the libraries,
# and a target for each: Foothill::ascendcl, ::nnopbase, ::opapi and ::acl_op_compiler.
include("${CMAKE_CURRENT_LIST_DIR}/../../../lib64/cmake/Foothill/FoothillTargets.cmake")

if(NOT TARGET Foothill::Foothill)
  add_library(Foothill::Foothill INTERFACE IMPORTED)
  set_target_properties(Foothill::Foothill PROPERTIES INTERFACE_LINK_LIBRARIES
                        "Foothill::opapi;Foothill::acl_op_compiler")
endif()
