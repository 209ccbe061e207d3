# The libraries that torch_npu loads besides libascendcl and libopapi.
set(refusals ${FOOTHILL_GENERATED}/refusals)
set(empty_source ${CMAKE_CURRENT_BINARY_DIR}/empty.cc)
file(CONFIGURE OUTPUT ${empty_source} CONTENT "\n")

# Each needs libascendcl even if it calls nothing there, since torch_npu looks up runtime functions
# through some of them.
function(foothill_plugin_library name)
  foothill_shared_library(${name} ${ARGN})
  target_link_libraries(${name} PRIVATE ascendcl)
  target_link_options(${name} PRIVATE LINKER:--no-as-needed)
  install(TARGETS ${name} LIBRARY DESTINATION lib64)
endfunction()

foothill_plugin_library(ascend_hal driver/device_count.cc)
foothill_plugin_library(hccl hccl/config.cc ${refusals}/hccl.cc)
foothill_plugin_library(ms_tools_ext mstx/regions.cc)
foreach(library aclnn_ops_infer ascendsk hcomm lcal msprofiler shmem)
  foothill_plugin_library(${library} ${refusals}/${library}.cc)
endforeach()
# It only needs these to exist.
foreach(library acl_tdt_channel ascend_kernel_hook ascend_ml ascend_protobuf dcmi ge_runner graph
        mspti)
  foothill_plugin_library(${library} ${empty_source})
endforeach()

# Only torchair, the graph mode, loads libfmk_parser. The load must fail before any code could run,
# so the reason is the name of a library that it needs, which Python's ImportError then shows.
add_library(no_graph_engine SHARED ${empty_source})
set_target_properties(no_graph_engine PROPERTIES NO_SONAME ON)
set(reason "torchair is not supported by Foothill since it needs the graph engine of CANN")
target_link_options(no_graph_engine PRIVATE "-Wl,-soname,${reason}")
foothill_plugin_library(fmk_parser ${empty_source})
target_link_libraries(fmk_parser PRIVATE $<TARGET_FILE:no_graph_engine>)
add_dependencies(fmk_parser no_graph_engine)
