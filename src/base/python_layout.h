// Reads CPython's frames and code objects from memory, by the layout of each version.
#pragma once

#include <compare>
#include <cstdint>
#include <vector>

#include "base/source_lines.h"

namespace foothill {

struct PythonLayout;

class PythonReader {
 public:
  // An instruction in a code object.
  struct Position {
    uintptr_t code;
    uintptr_t instruction;

    auto operator<=>(const Position&) const = default;
  };

  // What a position's line depends on. Addresses would not do, since Python reuses them.
  struct Fingerprint {
    int64_t instruction;
    int first_line;
    size_t contents;

    auto operator<=>(const Fingerprint&) const = default;
  };

  // Null if the process has no Python of a known version.
  static const PythonLayout* layout_of_process();

  // Another thread's frames may change or vanish, so `is_foreign` reads them without faulting.
  PythonReader(const PythonLayout& layout, bool is_foreign)
      : layout_(layout), is_foreign_(is_foreign) {}

  // Innermost first.
  std::vector<Position> positions(uintptr_t thread_state) const;
  Fingerprint fingerprint_of(Position position) const;
  SourceLine line_at(Position position) const;

 private:
  struct Code {
    uintptr_t file;
    uintptr_t function;
    uintptr_t line_table;
    int first_line;
    int64_t instruction;
  };

  struct Characters {
    uintptr_t address = 0;
    size_t count = 0;
    size_t width = 0;
  };

  Code code_at(Position position) const;
  Characters characters_of(uintptr_t string) const;
  size_t hash_of(uintptr_t address, size_t size) const;
  void read(uintptr_t address, void* into, size_t size) const;
  template <class T>
  T value_at(uintptr_t address) const {
    T value{};
    read(address, &value, sizeof value);
    return value;
  }
  std::string text_at(uintptr_t string) const;

  const PythonLayout& layout_;
  bool is_foreign_;
};

}  // namespace foothill
