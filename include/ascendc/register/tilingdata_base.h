// Tiling data in the macro style. A class has the layout of the plain struct that `foothill
// build-op` gives the kernel, and lists its fields for that as the library is loaded.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <memory>
#include <string>
#include <type_traits>
#include <vector>

#include "foothill/detail/module.h"
#include "graph/types.h"
#include "kernel_tiling/cube_tiling.h"
#include "securec.h"

namespace optiling {
using TCubeTiling = AscendC::tiling::TCubeTiling;
}

#pragma GCC visibility push(default)
namespace foothill::detail {

struct TilingLayout;

struct TilingField {
  const char* name;
  const char* type;            // As the kernel spells it.
  size_t count;                // 0 if it is no array.
  const TilingLayout* nested;  // Null unless the type is such a class.
};

struct TilingLayout {
  const char* name;
  size_t bytes;
  Place place;
  std::vector<TilingField> fields;
};

// `key` is an operator's type, perhaps with _<tiling key> after it.
bool add_tiling_class(const Module& module, const char* key, const TilingLayout& layout);

void save_tiling(const char* name, const void* data, size_t bytes, void* to, size_t capacity);

template <class T>
constexpr const char* kernel_type_name() {
  if constexpr (std::is_enum_v<T>) {
    return kernel_type_name<std::underlying_type_t<T>>();
  } else if constexpr (std::is_same_v<T, bool>) {
    return "bool";
  } else if constexpr (std::is_floating_point_v<T>) {
    return sizeof(T) == 4 ? "float" : "double";
  } else {
    static_assert(std::is_integral_v<T>,
                  "a field must be a number, TCubeTiling or a class from BEGIN_TILING_DATA_DEF");
    constexpr const char* kNames[2][4] = {{"uint8_t", "uint16_t", "uint32_t", "uint64_t"},
                                          {"int8_t", "int16_t", "int32_t", "int64_t"}};
    return kNames[std::is_signed_v<T> ? 1 : 0][__builtin_ctz(sizeof(T))];
  }
}

// The tiling of a routine, which the kernel's headers declare too.
template <class T, class = void>
inline constexpr bool kIsRoutineTiling = false;
template <class T>
inline constexpr bool kIsRoutineTiling<T, std::void_t<decltype(T::kFoothillName)>> = true;

template <class T>
bool list_field(TilingLayout& layout, const char* name, size_t count) {
  if constexpr (std::is_same_v<T, optiling::TCubeTiling>) {
    layout.fields.push_back({name, "TCubeTiling", count, nullptr});
  } else if constexpr (kIsRoutineTiling<T>) {
    layout.fields.push_back({name, T::kFoothillName, count, nullptr});
  } else if constexpr (std::is_class_v<T>) {
    layout.fields.push_back({name, T::foothill_layout().name, count, &T::foothill_layout()});
  } else {
    layout.fields.push_back({name, kernel_type_name<T>(), count, nullptr});
  }
  return true;
}

}  // namespace foothill::detail
#pragma GCC visibility pop

#define BEGIN_TILING_DATA_DEF(Name)                                               \
  class alignas(8) Name {                                                         \
   public:                                                                        \
    size_t GetDataSize() const { return sizeof(Name); }                           \
    void SaveToBuffer(void* data, size_t capacity) const {                        \
      ::foothill::detail::save_tiling(#Name, this, sizeof(Name), data, capacity); \
    }                                                                             \
    static ::foothill::detail::TilingLayout& foothill_layout() {                  \
      static ::foothill::detail::TilingLayout layout{                             \
          #Name, sizeof(Name), {__FILE__, __LINE__}, {}};                         \
      return layout;                                                              \
    }

#define FOOTHILL_LIST_FIELD(type, field, count)                       \
  [[maybe_unused]] static inline const bool foothill_listed_##field = \
      ::foothill::detail::list_field<type>(foothill_layout(), #field, count);

#define TILING_DATA_FIELD_DEF(type, field)                                         \
  type foothill_##field##_value{};                                                 \
  void set_##field(type foothill_new) { foothill_##field##_value = foothill_new; } \
  type get_##field() const { return foothill_##field##_value; }                    \
  FOOTHILL_LIST_FIELD(type, field, 0)

#define TILING_DATA_FIELD_DEF_ARR(type, count, field)                                       \
  type foothill_##field##_value[count]{};                                                   \
  void set_##field(const type* foothill_new) {                                              \
    std::memmove(foothill_##field##_value, foothill_new, sizeof(foothill_##field##_value)); \
  }                                                                                         \
  type* get_##field() { return foothill_##field##_value; }                                  \
  const type* get_##field() const { return foothill_##field##_value; }                      \
  FOOTHILL_LIST_FIELD(type, field, count)

#define TILING_DATA_FIELD_DEF_STRUCT(type, field) \
  type field{};                                   \
  FOOTHILL_LIST_FIELD(type, field, 0)

// clang-format off
#define END_TILING_DATA_DEF };
// clang-format on

#define REGISTER_TILING_DATA_CLASS(OpType, Name)                                     \
  [[maybe_unused]] static const bool foothill_tiling_of_##OpType =                   \
      ::foothill::detail::add_tiling_class(::foothill::detail::this_module, #OpType, \
                                           Name::foothill_layout());
