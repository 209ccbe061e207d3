# The libraries that torch_npu loads besides libascendcl and libopapi.
set(refusals ${FOOTHILL_GENERATED}/refusals)

# Each needs libascendcl even if it calls nothing there, since torch_npu looks up runtime functions
# through some of them.
function(foothill_plugin_library name)
  foothill_shared_library(${name} ${ARGN})
  target_link_libraries(${name} PRIVATE ascendcl)
  target_link_options(${name} PRIVATE LINKER:--no-as-needed)
  install(TARGETS ${name} LIBRARY DESTINATION lib64)
endfunction()

foothill_plugin_library(hccl hccl/config.cc ${refusals}/hccl.cc)
foothill_plugin_library(ms_tools_ext mstx/regions.cc)
foreach(library aclnn_ops_infer ascendsk hcomm lcal msprofiler shmem)
  foothill_plugin_library(${library} ${refusals}/${library}.cc)
endforeach()
# It only needs these to exist.
foreach(library ascend_kernel_hook acl_tdt_channel ge_runner graph)
  foothill_plugin_library(${library} ${empty_source})
endforeach()
