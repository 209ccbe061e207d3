// What `foothill build-op` adds to a kernel, so that the library can find its entry by tiling key.
#pragma once

#include <cstddef>
#include <cstdint>
#include <utility>

#include "host_api/tiling/template_argument.h"

namespace foothill::detail {

// Given a pointer for each of the entry's parameters.
using KernelFunction = void (*)(void* const* arguments);

// A kernel's shared object exports one of these. It returns null for a key that it lacks.
using FindKernel = KernelFunction (*)(uint64_t tiling_key);
constexpr const char* kFindKernelName = "foothill_find_kernel";

template <class... Parameters, size_t... kPlaces>
void call_entry(void (*entry)(Parameters...), void* const* arguments,
                std::index_sequence<kPlaces...> /*places*/) {
  entry(static_cast<Parameters>(arguments[kPlaces])...);
}

template <class... Parameters>
void call_entry(void (*entry)(Parameters...), void* const* arguments) {
  call_entry(entry, arguments, std::index_sequence_for<Parameters...>());
}

// The dtypes and formats of the column being compiled. Each list has input 0, output 0, input 1
// and so on, with -1 in the gaps. Empty lists admit everything.
struct Column {
  std::initializer_list<int> dtypes;
  std::initializer_list<int> formats;

  constexpr bool admits(const TemplateField& field, int64_t value) const {
    const auto& tags = field.kind == TemplateField::kFormat ? formats : dtypes;
    const auto place = static_cast<size_t>(-1 - field.tie());
    return place >= tags.size() || tags.begin()[place] == value;
  }
};

struct Combination {
  uint64_t key = 0;
  int64_t values[64] = {};
};

constexpr bool same_text(const char* left, const char* right) {
  while (*left != '\0' && *left == *right) ++left, ++right;
  return *left == *right;
}

void template_selection_lacks_a_declared_field();  // Never defined: it names a compiler's error.

constexpr const TemplateField& selected(TemplateFields selection, const TemplateField& declared) {
  for (const TemplateField& field : selection) {
    if (same_text(field.name, declared.name)) return field;
  }
  template_selection_lacks_a_declared_field();
  return declared;  // NOLINT(bugprone-return-const-ref-from-parameter): never reached.
}

// Extends `partial` with each value of the fields from `place` on. Whole combinations are counted,
// and stored if there is somewhere to.
constexpr void combine(TemplateFields fields, TemplateFields selection, const Column& column,
                       size_t place, int shift, Combination& partial, Combination* all,
                       size_t& count) {
  if (place == fields.size()) {
    if (all != nullptr) all[count] = partial;
    ++count;
    return;
  }
  const TemplateField& field = fields.begin()[place];
  const TemplateField& chosen = selected(selection, field);
  const uint64_t earlier_bits = partial.key;
  for (int64_t index = 0; chosen.value(index) >= 0; ++index) {
    const int64_t value = partial.values[place] = chosen.value(index);
    partial.key = earlier_bits | packed(field, value, shift);
    if (!column.admits(field, value)) continue;
    combine(fields, selection, column, place + 1, shift + field.bits, partial, all, count);
  }
}

// `Source` has kFields, kSelections and kColumn, and `call<Table, kIndex>`, which calls the entry
// with the values of Table::kAll.list[kIndex].
template <class Source>
struct KernelTable {
  static constexpr size_t list(Combination* all) {
    size_t count = 0;
    for (const TemplateFields& selection : Source::kSelections) {
      Combination partial;
      combine(Source::kFields, selection, Source::kColumn, 0, 0, partial, all, count);
    }
    return count;
  }

  static constexpr size_t kCount = list(nullptr);
  struct All {
    Combination list[kCount + 1];
  };
  static constexpr All kAll = [] {
    All all{};
    list(all.list);
    return all;
  }();

  template <size_t... kIndices>
  static KernelFunction find(uint64_t key, std::index_sequence<kIndices...> /*indices*/) {
    constexpr KernelFunction kFunctions[] = {Source::template call<KernelTable, kIndices>...,
                                             nullptr};
    size_t index = 0;
    while (index < kCount && kAll.list[index].key != key) ++index;
    return kFunctions[index];
  }
  static KernelFunction find(uint64_t key) { return find(key, std::make_index_sequence<kCount>()); }
};

}  // namespace foothill::detail
