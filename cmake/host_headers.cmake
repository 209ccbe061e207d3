# The vendor spreads the host side over many headers. Each of these names forwards to ours.
set(FOOTHILL_HOST_HEADERS ${PROJECT_BINARY_DIR}/host_headers)

function(foothill_forward_to header)
  foreach(name ${ARGN})
    file(CONFIGURE OUTPUT ${FOOTHILL_HOST_HEADERS}/${name} CONTENT "#include <${header}>\n")
  endforeach()
endfunction()

foothill_forward_to(graph/types.h
  graph/ge_error_codes.h graph/ascend_string.h graph/utils/type_utils.h)
foothill_forward_to(exe_graph/runtime/shape.h exe_graph/runtime/storage_shape.h)
foothill_forward_to(exe_graph/runtime/tensor.h
  exe_graph/runtime/continuous_vector.h exe_graph/runtime/runtime_attrs.h
  exe_graph/runtime/storage_format.h)
foothill_forward_to(exe_graph/runtime/infer_shape_context.h
  exe_graph/runtime/infer_datatype_context.h exe_graph/runtime/extended_kernel_context.h)
foothill_forward_to(exe_graph/runtime/tiling_context.h
  exe_graph/runtime/tiling_data.h exe_graph/runtime/tiling_parse_context.h)
foothill_forward_to(register/op_def.h register/op_def_registry.h)
foothill_forward_to(tiling/platform/platform_ascendc.h platform/platform_ascendc.h)
foothill_forward_to(platform/platform_infos_def.h platform/platform_info.h platform/soc_spec.h
  experiment/platform/platform/platform_infos_def.h)
foothill_forward_to(tiling/tiling_api.h
  tiling/matrix/matmul_tiling.h tiling/matmul/matmul_tiling.h tiling/matmul/bmm_tiling.h)
foothill_forward_to(toolchain/slog.h
  slog.h dlog_pub.h toolchain/dlog_pub.h toolchain/log_types.h base/alog_pub.h base/dlog_pub.h
  base/err_msg.h base/log_types.h)
foothill_forward_to(log/log.h op_common/log/log.h)
foothill_forward_to(util/math_util.h op_common/op_host/util/math_util.h)
foothill_forward_to(util/platform_util.h op_common/op_host/util/platform_util.h)
foothill_forward_to(util/shape_util.h
  op_common/op_host/util/shape_util.h infershape_elewise_util.h infershape_broadcast_util.h
  op_host/infershape_elewise_util.h op_host/infershape_broadcast_util.h)

foothill_forward_to(opdev/common_types.h
  opdev/data_type_utils.h opdev/format_utils.h opdev/shape_utils.h opdev/tensor_view_utils.h
  opdev/op_errno.h opdev/fast_vector.h)
foothill_forward_to(opdev/op_executor.h opdev/make_op_executor.h opdev/op_def.h opdev/op_dfx.h)
foreach(name common_types data_type_utils format_utils shape_utils tensor_view_utils op_errno
             fast_vector op_executor make_op_executor op_def op_dfx op_log platform)
  foothill_forward_to(opdev/${name}.h aclnn/opdev/${name}.h)
endforeach()
foothill_forward_to(aclnn_kernels/common/op_error_check.h op_api/op_api_def.h)
foothill_forward_to(aclnn_kernels/l0op.h
  aclnn_kernels/cast.h aclnn_kernels/contiguous.h aclnn_kernels/reshape.h aclnn_kernels/transdata.h
  aclnn_kernels/transpose.h level0/fill.h)

foothill_forward_to(op_api_ut_common/op_api_ut.h
  op_api_ut_common/array_desc.h op_api_ut_common/scalar_desc.h op_api_ut_common/tensor_desc.h)

include(${CMAKE_CURRENT_LIST_DIR}/kernel_headers.cmake)

install(DIRECTORY ${FOOTHILL_HOST_HEADERS}/ DESTINATION include/ascendc)
