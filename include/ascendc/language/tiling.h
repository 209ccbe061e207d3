// What a kernel learns from the host: its tiling data and key, and its dtypes and formats.
#pragma once

#include "ascendc/kernel_tiling/kernel_tiling.h"
#include "ascendc/language/simulator.h"

namespace AscendC {
using tiling::TCubeTiling;  // NOLINT(misc-unused-using-decls)
}

namespace foothill::kernel {

template <class T>
FOOTHILL_INLINE void read_tiling(T& to, const void* data, size_t offset = 0) {
  read_tiling_data(&to, data, offset, sizeof(T));
}

}  // namespace foothill::kernel

// A project's build defines that for a kernel which needs its key as a constant.
#ifdef TILING_KEY_VAR
#define TILING_KEY_IS(key) (TILING_KEY_VAR == (key))
#else
#define TILING_KEY_IS(key) (::foothill::kernel::tiling_key_is(key))
#endif

// FoothillTilingData is declared here, or for tiling data of the macro style by the build. The
// build also carries the one declared here to the file's other functions.
#define REGISTER_TILING_DEFAULT(...) using FoothillTilingData [[maybe_unused]] = __VA_ARGS__
// The kernel must name the type again, in GET_TILING_DATA_WITH_STRUCT.
#define REGISTER_TILING_FOR_TILINGKEY(condition, ...) \
  static_assert(std::is_class_v<__VA_ARGS__>, condition)

// For a kernel that reads its tiling data only with the macros that name a type.
#define REGISTER_NONE_TILING static_assert(true)

// Some authors end these with a semicolon and some do not.
#define GET_TILING_DATA_WITH_STRUCT(Type, name, data) \
  Type name;                                          \
  ::foothill::kernel::read_tiling(name, data);
#define GET_TILING_DATA_MEMBER(Type, member, name, data) \
  decltype(Type::member) name;                           \
  ::foothill::kernel::read_tiling(name, data, offsetof(Type, member));
#define GET_TILING_DATA_PTR_WITH_STRUCT(Type, name, data)       \
  GET_TILING_DATA_WITH_STRUCT(Type, foothill_copy_##name, data) \
  Type* const name = &foothill_copy_##name;
#ifndef GET_TILING_DATA
#define GET_TILING_DATA(name, data) GET_TILING_DATA_WITH_STRUCT(FoothillTilingData, name, data)
#endif

// Kernels compare these in #if. The host's headers need the names for enumerators instead.
#ifndef FOOTHILL_HOST_TYPES
#define DT_FLOAT 0
#define DT_FLOAT16 1
#define DT_INT8 2
#define DT_INT32 3
#define DT_UINT8 4
#define DT_INT16 6
#define DT_UINT16 7
#define DT_UINT32 8
#define DT_INT64 9
#define DT_UINT64 10
#define DT_DOUBLE 11
#define DT_BOOL 12
#define DT_STRING 13
#define DT_COMPLEX64 16
#define DT_COMPLEX128 17
#define DT_BF16 27
#define DT_UNDEFINED 28
#define DT_INT4 29
#define DT_UINT1 30
#define DT_COMPLEX32 33
#define DT_HIFLOAT8 34
#define DT_FLOAT8_E5M2 35
#define DT_FLOAT8_E4M3FN 36
#define DT_FLOAT8_E8M0 37
#define DT_FLOAT4_E2M1 40
#define DT_FLOAT4_E1M2 41

#define FORMAT_NCHW 0
#define FORMAT_NHWC 1
#define FORMAT_ND 2
#define FORMAT_NC1HWC0 3
#define FORMAT_FRACTAL_Z 4
#define FORMAT_HWCN 16
#define FORMAT_NDHWC 27
#define FORMAT_FRACTAL_NZ 29
#define FORMAT_NCDHW 30
#define FORMAT_NCL 47
#endif
