// Routes each of the 462 pairs of types through a few steps. The common pairs have a step of their
// own. The rest go by way of a type that holds the source exactly.
#include "kernels/convert.h"

#include "base/dtype.h"
#include "kernels/convert_steps.h"

namespace foothill {
namespace {

constexpr DTypeSet kComplex = {ACL_COMPLEX32, ACL_COMPLEX64, ACL_COMPLEX128};
constexpr DTypeSet kFloat4 = {ACL_FLOAT4_E2M1, ACL_FLOAT4_E1M2};
constexpr DTypeSet kNarrowFloats = {ACL_FLOAT16, ACL_BF16, ACL_FLOAT8_E5M2, ACL_FLOAT8_E4M3FN,
                                    ACL_HIFLOAT8};
constexpr DTypeSet kIntegers = {ACL_BOOL,  ACL_INT8,   ACL_UINT8, ACL_INT16, ACL_UINT16,
                                ACL_INT32, ACL_UINT32, ACL_INT64, ACL_UINT64};

aclDataType part_of(aclDataType complex) {
  return complex == ACL_COMPLEX32 ? ACL_FLOAT16 : complex == ACL_COMPLEX64 ? ACL_FLOAT : ACL_DOUBLE;
}

aclDataType signed_twin(aclDataType dtype) {
  switch (dtype) {
    case ACL_UINT8:
      return ACL_INT8;
    case ACL_UINT16:
      return ACL_INT16;
    case ACL_UINT32:
      return ACL_INT32;
    case ACL_UINT64:
      return ACL_INT64;
    default:
      return dtype;
  }
}

// Appends steps for real numbers, each element being `parts` of them.
class Router {
 public:
  Router(Pipeline& pipeline, int parts) : pipeline_(pipeline), parts_(parts) {}

  void route(aclDataType from, aclDataType to) {
    // Signedness makes no difference where only the low bits are kept.
    if (kIntegers.contains(from) || bits_of(to) <= 16) to = signed_twin(to);
    if (kIntegers.contains(to) && bits_of(from) >= bits_of(to)) from = signed_twin(from);
    if (from == to) return;

    if (kFloat4.contains(from)) {
      add(unpack_float4(from), 8);
      route(ACL_FLOAT8_E5M2, to);
    } else if (to == ACL_INT4) {
      route(from, ACL_INT8);
      add(pack_nibbles(), 4);
    } else if (kFloat4.contains(to)) {
      prepare_for_rounding(from);
      add(encode_float4(to), 8);
      add(pack_nibbles(), 4);
    } else if (const RowKernel narrow = narrow_conversion(from, to)) {
      add(narrow, bits_of(to));
    } else if (const RowKernel wide = wide_conversion(from, to)) {
      add(wide, bits_of(to));
    } else if (kNarrowFloats.contains(to)) {
      prepare_for_rounding(from);
      route(ACL_FLOAT, to);
    } else {
      // What is left of DOUBLE are the small integers, which are defined by way of INT32.
      const aclDataType hub = kNarrowFloats.contains(from) ? ACL_FLOAT
                              : from == ACL_UINT32         ? ACL_INT64
                                                           : ACL_INT32;
      route(from, hub);
      route(hub, to);
    }
  }

 private:
  void add(RowKernel kernel, int bits) { pipeline_.add(kernel, bits * parts_, parts_); }

  void prepare_for_rounding(aclDataType from) {
    if (const RowKernel kernel = to_float_for_rounding_again(from)) return add(kernel, 32);
    route(from, ACL_FLOAT);
  }

  Pipeline& pipeline_;
  int parts_;
};

}  // namespace

void append_conversion(Pipeline& pipeline, aclDataType from, aclDataType to) {
  Router whole(pipeline, 1);
  Router both_parts(pipeline, 2);
  if (kComplex.contains(from) && kComplex.contains(to)) {
    both_parts.route(part_of(from), part_of(to));
  } else if (kComplex.contains(from) && to == ACL_BOOL) {
    both_parts.route(part_of(from), ACL_BOOL);
    whole.route(ACL_INT16, ACL_BOOL);
  } else if (kComplex.contains(from)) {
    pipeline.add(take_real_part(bits_of(from) / 2), bits_of(from) / 2);
    whole.route(part_of(from), to);
  } else if (kComplex.contains(to)) {
    whole.route(from, part_of(to));
    pipeline.add(add_zero_imaginary_part(bits_of(to) / 2), bits_of(to));
  } else {
    whole.route(from, to);
  }
}

Pipeline conversion_pipeline(aclDataType from, aclDataType to) {
  Pipeline pipeline(bits_of(from));
  append_conversion(pipeline, from, to);
  if (pipeline.empty()) pipeline.add(copy_elements(bits_of(to)), bits_of(to));
  return pipeline;
}

}  // namespace foothill
