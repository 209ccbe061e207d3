// Tiling keys that stand for the template arguments of a kernel's entry. Host and kernel include
// one header that declares the fields and selects their combinations, at global scope.
//
// A key packs the fields from bit 0, in order. A UINT field holds its value's place among the
// declared ones, and any other field the value itself.
#pragma once

#include <cstddef>
#include <cstdint>
#include <initializer_list>

enum C_DataType : int {
  C_DT_FLOAT = 0,
  C_DT_FLOAT16 = 1,
  C_DT_INT8 = 2,
  C_DT_INT32 = 3,
  C_DT_UINT8 = 4,
  C_DT_INT16 = 6,
  C_DT_UINT16 = 7,
  C_DT_UINT32 = 8,
  C_DT_INT64 = 9,
  C_DT_UINT64 = 10,
  C_DT_DOUBLE = 11,
  C_DT_BOOL = 12,
  C_DT_STRING = 13,
  C_DT_COMPLEX64 = 16,
  C_DT_COMPLEX128 = 17,
  C_DT_BF16 = 27,
  C_DT_UNDEFINED = 28,
  C_DT_INT4 = 29,
  C_DT_UINT1 = 30,
  C_DT_COMPLEX32 = 33,
  C_DT_HIFLOAT8 = 34,
  C_DT_FLOAT8_E5M2 = 35,
  C_DT_FLOAT8_E4M3FN = 36,
  C_DT_FLOAT8_E8M0 = 37,
  C_DT_FLOAT4_E2M1 = 40,
  C_DT_FLOAT4_E1M2 = 41,
};

enum C_Format : int {
  C_FORMAT_NCHW = 0,
  C_FORMAT_NHWC = 1,
  C_FORMAT_ND = 2,
  C_FORMAT_NC1HWC0 = 3,
  C_FORMAT_FRACTAL_Z = 4,
  C_FORMAT_HWCN = 16,
  C_FORMAT_NDHWC = 27,
  C_FORMAT_FRACTAL_NZ = 29,
  C_FORMAT_NCDHW = 30,
  C_FORMAT_NDC1HWC0 = 32,
  C_FORMAT_NC = 35,
  C_FORMAT_NCL = 47,
};

#define ASCENDC_TPL_1_BW 1
#define ASCENDC_TPL_2_BW 2
#define ASCENDC_TPL_4_BW 4
#define ASCENDC_TPL_8_BW 8

// After RANGE and MIX come the number of ranges and each one's two bounds. MIX then lists values.
#define ASCENDC_TPL_UI_RANGE 0
#define ASCENDC_TPL_UI_LIST 1
#define ASCENDC_TPL_UI_MIX 2

namespace foothill::detail {

// Any integer or enumerator.
struct TemplateNumber {
  template <class T>
  constexpr TemplateNumber(T number) : value(static_cast<int64_t>(number)) {}
  int64_t value;
};

// As a field's last number, these tie it to the dtype or format of one of the operator's tensors.
constexpr int64_t tied_to_input(int64_t position) { return -1 - 2 * position; }
constexpr int64_t tied_to_output(int64_t position) { return -2 - 2 * position; }

// A field as declared, or the values that a selection takes from it.
struct TemplateField {
  enum Kind { kDataType, kFormat, kBool, kUint };

  const char* name;
  Kind kind;
  int bits;
  int mode;
  std::initializer_list<TemplateNumber> numbers;

  constexpr int64_t number(size_t index) const { return numbers.begin()[index].value; }

  // Negative, or 0 if it is tied to no tensor.
  constexpr int64_t tie() const {
    const int64_t last = number(numbers.size() - 1);
    return last < 0 ? last : 0;
  }

  // Its values in order, and -1 after the last.
  constexpr int64_t value(int64_t index) const {
    size_t next = 0;
    if (mode != ASCENDC_TPL_UI_LIST) {
      for (int64_t ranges = number(next++); ranges > 0; --ranges, next += 2) {
        const int64_t length = number(next + 1) - number(next) + 1;
        if (index < length) return number(next) + index;
        index -= length;
      }
    }
    next += index;
    return next < numbers.size() && number(next) >= 0 ? number(next) : -1;
  }

  // -1 if it lacks the value.
  constexpr int64_t index_of(int64_t wanted) const {
    for (int64_t index = 0; value(index) >= 0; ++index) {
      if (value(index) == wanted) return index;
    }
    return -1;
  }

  // What a key holds for a value, or -1 if it is not declared or does not fit.
  constexpr int64_t code_of(int64_t wanted) const {
    const int64_t index = index_of(wanted);
    const int64_t code = kind == kUint ? index : wanted;
    return index >= 0 && code >> bits == 0 ? code : -1;
  }
};

using TemplateFields = std::initializer_list<TemplateField>;

// In a constant expression, a call of one of these is the compiler's error.
[[noreturn]] __attribute__((visibility("default"))) void template_value_is_not_declared(
    const TemplateField& field, int64_t value);
[[noreturn]] __attribute__((visibility("default"))) void template_values_are_not_one_per_field(
    size_t values, size_t fields);

constexpr uint64_t packed(const TemplateField& field, int64_t value, int shift) {
  if (field.code_of(value) < 0) template_value_is_not_declared(field, value);
  return static_cast<uint64_t>(field.code_of(value)) << shift;
}

constexpr int total_bits(TemplateFields fields) {
  int bits = 0;
  for (const TemplateField& field : fields) bits += field.bits;
  return bits;
}

constexpr uint64_t template_key(TemplateFields fields,
                                std::initializer_list<TemplateNumber> values) {
  if (values.size() != fields.size()) {
    template_values_are_not_one_per_field(values.size(), fields.size());
  }
  uint64_t key = 0;
  int shift = 0;
  const TemplateNumber* next = values.begin();
  for (const TemplateField& field : fields) {
    key |= packed(field, next++->value, shift);
    shift += field.bits;
  }
  return key;
}

}  // namespace foothill::detail

#define ASCENDC_TPL_INPUT(position) ::foothill::detail::tied_to_input(position)
#define ASCENDC_TPL_OUTPUT(position) ::foothill::detail::tied_to_output(position)

// clang-format off
#define FOOTHILL_TPL_FIELD(name, kind, bits, mode, ...) \
  {name, ::foothill::detail::TemplateField::kind, bits, mode, {__VA_ARGS__}}

#define ASCENDC_TPL_DATATYPE_DECL(name, ...) FOOTHILL_TPL_FIELD(#name, kDataType, 8, ASCENDC_TPL_UI_LIST, __VA_ARGS__)
#define ASCENDC_TPL_FORMAT_DECL(name, ...) FOOTHILL_TPL_FIELD(#name, kFormat, 8, ASCENDC_TPL_UI_LIST, __VA_ARGS__)
#define ASCENDC_TPL_BOOL_DECL(name, ...) FOOTHILL_TPL_FIELD(#name, kBool, 1, ASCENDC_TPL_UI_LIST, __VA_ARGS__)
#define ASCENDC_TPL_UINT_DECL(name, bits, mode, ...) FOOTHILL_TPL_FIELD(#name, kUint, bits, mode, __VA_ARGS__)
#define ASCENDC_TPL_DTYPE_DECL ASCENDC_TPL_DATATYPE_DECL

#define ASCENDC_TPL_DATATYPE_SEL ASCENDC_TPL_DATATYPE_DECL
#define ASCENDC_TPL_DTYPE_SEL ASCENDC_TPL_DATATYPE_DECL
#define ASCENDC_TPL_FORMAT_SEL ASCENDC_TPL_FORMAT_DECL
#define ASCENDC_TPL_BOOL_SEL ASCENDC_TPL_BOOL_DECL
#define ASCENDC_TPL_UINT_SEL(name, mode, ...) FOOTHILL_TPL_FIELD(#name, kUint, 0, mode, __VA_ARGS__)
#define ASCENDC_TPL_ARGS_SEL(...) {__VA_ARGS__}
// clang-format on

#define ASCENDC_TPL_ARGS_DECL(OpType, ...)                                                      \
  static constexpr ::foothill::detail::TemplateFields foothill_template_fields = {__VA_ARGS__}; \
  static_assert(::foothill::detail::total_bits(foothill_template_fields) <= 64,                 \
                "the fields of " #OpType " do not fit a tiling key's 64 bits");

#define ASCENDC_TPL_SEL(...)                                                                  \
  [[maybe_unused]] static constexpr std::initializer_list<::foothill::detail::TemplateFields> \
      foothill_template_selections = {__VA_ARGS__};

#define GET_TPL_TILING_KEY(...) \
  ::foothill::detail::template_key(foothill_template_fields, {__VA_ARGS__})
#define ASCENDC_TPL_SEL_PARAM(context, ...) (context)->SetTilingKey(GET_TPL_TILING_KEY(__VA_ARGS__))
