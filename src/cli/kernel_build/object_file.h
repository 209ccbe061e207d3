// A compiler's object file (64-bit ELF), with as much as it takes to follow and change what refers
// to what.
#pragma once

#include <elf.h>

#include <map>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <vector>

namespace foothill::cli {

class ObjectFile {
 public:
  struct Symbol {
    std::string name;
    Elf64_Sym entry;
    size_t section;  // 0 if it lies in none.

    bool is_local() const { return ELF64_ST_BIND(entry.st_info) == STB_LOCAL; }
    bool is_strong() const { return ELF64_ST_BIND(entry.st_info) == STB_GLOBAL; }
    int type() const { return ELF64_ST_TYPE(entry.st_info); }
  };

  struct Section {
    std::string name;
    Elf64_Shdr header;
    std::vector<Elf64_Rela> relocations = {};  // Those that apply to it.
  };

  // Nothing if these are the bytes of any other kind of file.
  static std::optional<ObjectFile> from(std::string bytes);
  std::string to_bytes() const;

  // The place in `symbols` of a definition, by the name that it had at first.
  std::optional<size_t> find(const std::string& name) const;
  // Empty for a variable that starts as zeros.
  std::span<char> contents_of(const Symbol& symbol);

  // Both add a global symbol that only this program or library can see. The first makes it another
  // name for a definition. The second leaves it undefined, and returns its place.
  void add_alias(size_t symbol, std::string name);
  size_t add_reference(std::string name, int type);

  // The undefined symbols that a section refers to, itself or through others.
  std::set<std::string> reached_from(size_t section) const;

  std::vector<Symbol> symbols;
  std::vector<Section> sections;  // They may lose contents and relocations, but not gain any.

 private:
  ObjectFile() = default;

  std::string_view bytes_of(const Elf64_Shdr& section) const;
  void read_sections(const Elf64_Ehdr& header);
  void read_symbols(const Elf64_Shdr& table);

  std::string bytes_;
  std::map<std::string, size_t> definitions_;
};

}  // namespace foothill::cli
