# The vendor spreads the kernel language over many headers. Each of these names forwards to ours.
foothill_forward_to(kernel_operator.h
  kernel_common.h kernel_event.h kernel_log.h kernel_macros.h kernel_reg.h kernel_tensor.h
  kernel_tensor_impl.h kernel_tpipe.h kernel_tpipe_impl.h kernel_type.h kernel_basic_intf.h
  kernel_vec_intf.h kernel_cube_intf.h kernel_operator_intf.h kernel_pop_stack_buffer.h
  kernel_scalar.h basic_api/kernel_basic_intf.h basic_api/kernel_vec_intf.h
  basic_api/kernel_cube_intf.h basic_api/kernel_tensor.h basic_api/kernel_tpipe.h
  basic_api/kernel_common.h std/algorithm.h std/tuple.h std/type_traits.h std/utility.h
  utils/std/algorithm.h utils/std/tuple.h utils/std/type_traits.h utils/std/utility.h)

foreach(name atomic block_sync cache common data_copy determine_compute_sync dump_tensor fixpipe
             limits list_tensor mm proposal scalar set_atomic swap_mem sys_var utils vec_binary
             vec_binary_scalar vec_brcb vec_cmpsel vec_createvecindex vec_duplicate vec_gather
             vec_gather_mask vec_mulcast vec_reduce vec_scatter vec_ternary_scalar vec_transpose
             vec_unary vec_vconv)
  set(header kernel_operator_${name}_intf.h)
  foothill_forward_to(kernel_operator.h
    ${header} basic_api/${header} ascendc/basic_api/interface/${header})
endforeach()

foreach(name activation/gelu activation/logsoftmax activation/sigmoid activation/silu
             activation/softmax activation/softmaxflashv2 activation/swiglu activation/swish
             index/arithprogression math/clamp math/cos math/cumsum math/erf math/floor math/log
             math/power math/round math/sign math/sin math/tanh math/xor normalization/layernorm
             normalization/rmsnorm pad/broadcast pad/pad quantization/ascend_antiquant
             quantization/ascend_dequant quantization/ascend_quant reduce/mean reduce/reduce
             reduce/sum sort/sort sort/topk)
  foothill_forward_to(kernel_operator.h lib/${name}.h adv_api/${name}.h)
endforeach()

foothill_forward_to(lib/matmul_intf.h
  adv_api/matmul_intf.h lib/matmul/matmul.h adv_api/matmul/matmul.h lib/matmul/matmul_intf.h
  adv_api/matmul/matmul_intf.h lib/matmul/tiling.h adv_api/matmul/tiling.h
  lib/matrix/matmul/matmul.h lib/matrix/matmul/tiling.h)
foothill_forward_to(kernel_tiling/kernel_tiling.h kernel_tiling.h adv_api/kernel_tiling.h)

foothill_forward_to(kernel_operator.h
  micro_api/kernel_micro_intf.h basic_api/micro_api/kernel_micro_intf.h
  basic_api/reg_compute/kernel_reg_compute_intf.h)
foreach(name asc_simt common_functions device_atomic_functions device_functions
             device_sync_functions device_types device_warp_functions math_functions)
  foothill_forward_to(kernel_operator.h simt_api/${name}.h)
endforeach()
foreach(name intf atomic_intf cast_intf cmp_intf common_intf math_intf transcendental_intf
             warp_level_intf)
  foothill_forward_to(kernel_operator.h simt_api/cpp/kernel_simt_${name}.h)
endforeach()
# An earlier release had this header, so a program may include it.
foothill_forward_to(kernel_operator.h language/routines.h)
