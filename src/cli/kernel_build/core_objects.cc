#include "cli/kernel_build/core_objects.h"

#include <algorithm>
#include <array>
#include <cstring>

#include "ascendc/language/entry.h"
#include "base/text.h"

namespace foothill::cli {
namespace {

using Symbol = ObjectFile::Symbol;
using Reached = std::set<std::string>;

// A function into which the rewriter has put a kernel::Entry.
struct MarkedFunction {
  size_t function;
  size_t record;
};

// The record is a static local variable, so its name holds the function's.
std::vector<MarkedFunction> marked_functions(const ObjectFile& object) {
  constexpr std::string_view kStart = "_ZZ";
  constexpr std::string_view kEnd = "E14foothill_entry";
  std::vector<MarkedFunction> marked;
  for (size_t record = 0; record < object.symbols.size(); ++record) {
    const std::string& name = object.symbols[record].name;
    if (object.symbols[record].section == 0 || !name.starts_with(kStart) || !name.ends_with(kEnd))
      continue;
    const std::string owner = name.substr(kStart.size(), name.size() - kStart.size() - kEnd.size());
    std::optional<size_t> function = object.find("_Z" + owner);
    // With C's linkage, it is the name after its length.
    if (!function) function = object.find(owner.substr(owner.find_first_not_of("0123456789")));
    if (function) marked.push_back({*function, record});
  }
  return marked;
}

constexpr std::string_view kLibraryPrefix = "_ZN8foothill6kernel";

bool is_library_name(const std::string& symbol, std::string_view name) {
  return symbol.starts_with(text("{}{}{}E", kLibraryPrefix, name.size(), name));
}

bool reaches(const Reached& reached, std::string_view name) {
  return std::ranges::any_of(
      reached, [&](const std::string& symbol) { return is_library_name(symbol, name); });
}

// Besides the marked calls, what only one kind of core can reach is work for that kind. A barrier
// is not, since authors put one in an entry that is otherwise empty.
void note_work(const Reached& on_vector, const Reached& on_cube, const ObjectFile& cube,
               kernel::Entry& entry) {
  const auto only_cube_reaches = [&](std::string_view name) {
    return reaches(on_cube, name) && !reaches(on_vector, name);
  };
  const auto is_vector_cores_own = [&](const std::string& symbol) {
    return symbol.starts_with(kLibraryPrefix) && !on_cube.contains(symbol) &&
           std::ranges::none_of(std::array{"finish_pipe", "enter_entry", "no_cube_build",
                                           "g_coreType", "declare_task_type"},
                                [&](const char* name) { return is_library_name(symbol, name); });
  };
  entry.has_cube_work = reaches(on_cube, "note_cube_work") || only_cube_reaches("note_matmul") ||
                        only_cube_reaches("declare_task_type");
  entry.has_vector_work =
      reaches(on_vector, "note_vector_work") || std::ranges::any_of(on_vector, is_vector_cores_own);
  // Shipped kernels count on this. Whether the barrier or the file decides it on a device is open.
  if (!entry.has_cube_work && reaches(on_vector, "sync_all")) {
    entry.has_vector_work = true;
    entry.has_cube_work = std::ranges::any_of(cube.symbols, [](const Symbol& symbol) {
      return is_library_name(symbol.name, "note_cube_work");
    });
  }
}

template <class Change>
void change_entry(ObjectFile& object, size_t record, const Change& change) {
  const std::span<char> bytes = object.contents_of(object.symbols[record]);
  kernel::Entry entry{};
  if (bytes.size() < sizeof(entry)) return;
  std::memcpy(&entry, bytes.data(), sizeof(entry));
  change(entry);
  std::memcpy(bytes.data(), &entry, sizeof(entry));
}

void retarget(Elf64_Rela& relocation, size_t symbol) {
  relocation.r_info = ELF64_R_INFO(symbol, ELF64_R_TYPE(relocation.r_info));
}

bool is_variable(const ObjectFile& object, const Symbol& symbol) {
  const ObjectFile::Section& home = object.sections[symbol.section];
  return (symbol.type() == STT_OBJECT || symbol.type() == STT_TLS) &&
         (home.header.sh_flags & SHF_WRITE) != 0 && !home.name.starts_with(".data.rel.ro");
}

// Whether both start with the same value.
bool are_one_variable(ObjectFile& left, const Symbol& in_left, ObjectFile& right,
                      const Symbol& in_right) {
  return is_variable(left, in_left) && is_variable(right, in_right) &&
         in_left.entry.st_size == in_right.entry.st_size &&
         std::ranges::equal(left.contents_of(in_left), right.contents_of(in_right));
}

// The assembler refers to a local variable by its section.
void share_local_variables(ObjectFile& vector, ObjectFile& cube, const std::string& id) {
  std::map<size_t, size_t> references;  // By the section.
  for (size_t i = 0, count = cube.symbols.size(); i < count; ++i) {
    const Symbol symbol = cube.symbols[i];
    const std::optional<size_t> other = vector.find(symbol.name);
    // The compiler's own variables have dots in their names, or sections in common.
    if (!symbol.is_local() || !other || symbol.name.find('.') != std::string::npos ||
        !cube.sections[symbol.section].name.ends_with(symbol.name) ||
        !are_one_variable(cube, symbol, vector, vector.symbols[*other]))
      continue;
    const std::string name = text("{}.shared.{}", symbol.name, id);
    vector.add_alias(*other, name);
    references[symbol.section] = cube.add_reference(name, symbol.type());
  }
  for (ObjectFile::Section& section : cube.sections) {
    for (Elf64_Rela& relocation : section.relocations) {
      const auto found = references.find(cube.symbols[ELF64_R_SYM(relocation.r_info)].section);
      if (found != references.end()) retarget(relocation, found->second);
    }
  }
}

// The linker keeps one group of sections for each name, which may be a local symbol's.
void rename_definitions(ObjectFile& object, const std::string& suffix,
                        const std::set<std::string>& kept) {
  std::set<size_t> group_names;
  for (const ObjectFile::Section& section : object.sections) {
    if (section.header.sh_type == SHT_GROUP) group_names.insert(section.header.sh_info);
  }
  for (size_t i = 0; i < object.symbols.size(); ++i) {
    Symbol& symbol = object.symbols[i];
    if (symbol.section == 0 || (symbol.is_local() && !group_names.contains(i)) ||
        kept.contains(symbol.name))
      continue;
    symbol.name += suffix;
    if (!symbol.is_local()) symbol.entry.st_other = STV_HIDDEN;
  }
}

void set_cube_build_apart(ObjectFile& vector, ObjectFile& cube) {
  std::set<std::string> kept;
  for (Symbol& symbol : cube.symbols) {
    if (symbol.section == 0 || symbol.is_local()) continue;
    const std::optional<size_t> other = vector.find(symbol.name);
    if (other ? !are_one_variable(cube, symbol, vector, vector.symbols[*other])
              : !symbol.is_strong() && !is_variable(cube, symbol))
      continue;
    kept.insert(symbol.name);
    if (other && symbol.is_strong()) symbol.entry.st_info = ELF64_ST_INFO(STB_WEAK, symbol.type());
  }
  rename_definitions(cube, ".cube", kept);
  for (ObjectFile::Section& section : cube.sections) {
    if (section.header.sh_type != SHT_INIT_ARRAY && section.header.sh_type != SHT_FINI_ARRAY)
      continue;
    section.header.sh_size = 0;
    section.relocations.clear();
  }
}

}  // namespace

void infer_task_types(ObjectFile& object) {
  for (const MarkedFunction& marked : marked_functions(object)) {
    const Reached reached = object.reached_from(object.symbols[marked.function].section);
    change_entry(object, marked.record,
                 [&](kernel::Entry& entry) { note_work(reached, reached, object, entry); });
  }
}

void fit_together(ObjectFile& vector, ObjectFile& cube, const std::string& id) {
  infer_task_types(vector);
  std::map<size_t, size_t> twins;  // By the record.
  for (const MarkedFunction& marked : marked_functions(vector)) {
    const Symbol& function = vector.symbols[marked.function];
    const std::optional<size_t> twin = cube.find(function.name);
    if (!twin) continue;
    twins[marked.record] = *twin;
    change_entry(vector, marked.record, [&](kernel::Entry& entry) {
      note_work(vector.reached_from(function.section),
                cube.reached_from(cube.symbols[*twin].section), cube, entry);
      entry.has_cube_build = true;
    });
  }
  set_cube_build_apart(vector, cube);
  share_local_variables(vector, cube, id);
  for (const auto& [record, twin] : twins) {
    std::string name = cube.symbols[twin].name;
    if (cube.symbols[twin].is_local()) cube.add_alias(twin, name += ".cube." + id);
    const size_t reference = vector.add_reference(name, STT_FUNC);
    for (Elf64_Rela& relocation : vector.sections[vector.symbols[record].section].relocations)
      retarget(relocation, reference);
  }
}

void add_suffix(ObjectFile& object, const std::string& suffix) {
  rename_definitions(object, suffix, {});
}

}  // namespace foothill::cli
