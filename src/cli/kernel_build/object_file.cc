#include "cli/kernel_build/object_file.h"

#include <algorithm>
#include <utility>

#include "base/error.h"

namespace foothill::cli {
namespace {

template <class Record>
std::vector<Record> records_in(std::string_view bytes) {
  std::vector<Record> records(bytes.size() / sizeof(Record));
  std::copy_n(bytes.begin(), records.size() * sizeof(Record),
              reinterpret_cast<char*>(records.data()));
  return records;
}

template <class Record>
std::string_view bytes_of_records(const std::vector<Record>& records) {
  return {reinterpret_cast<const char*>(records.data()), records.size() * sizeof(Record)};
}

std::string string_at(std::string_view table, size_t offset) {
  const std::string_view rest = table.substr(offset);
  return std::string(rest.substr(0, rest.find('\0')));
}

}  // namespace

std::optional<ObjectFile> ObjectFile::from(std::string bytes) {
  if (bytes.size() < sizeof(Elf64_Ehdr) || !bytes.starts_with(ELFMAG)) return std::nullopt;
  const auto header = records_in<Elf64_Ehdr>({bytes.data(), sizeof(Elf64_Ehdr)})[0];
  if (header.e_ident[EI_CLASS] != ELFCLASS64 || header.e_type != ET_REL) return std::nullopt;
  ObjectFile object;
  object.bytes_ = std::move(bytes);
  object.read_sections(header);
  for (const Section& section : object.sections) {
    const Elf64_Shdr& table = section.header;
    if (table.sh_type == SHT_SYMTAB) object.read_symbols(table);
    if (table.sh_type == SHT_RELA)
      object.sections.at(table.sh_info).relocations =
          records_in<Elf64_Rela>(object.bytes_of(table));
  }
  return object;
}

std::string_view ObjectFile::bytes_of(const Elf64_Shdr& section) const {
  return std::string_view(bytes_).substr(section.sh_offset, section.sh_size);
}

// Numbers that are too large for the file's header are in that of the first section.
void ObjectFile::read_sections(const Elf64_Ehdr& header) {
  const std::string_view table = std::string_view(bytes_).substr(header.e_shoff);
  const Elf64_Shdr first = records_in<Elf64_Shdr>(table.substr(0, sizeof(Elf64_Shdr))).at(0);
  const size_t count = header.e_shnum != 0 ? header.e_shnum : first.sh_size;
  const auto headers = records_in<Elf64_Shdr>(table.substr(0, count * sizeof(Elf64_Shdr)));
  const std::string_view names =
      bytes_of(headers.at(header.e_shstrndx != SHN_XINDEX ? header.e_shstrndx : first.sh_link));
  for (const Elf64_Shdr& section : headers)
    sections.push_back({string_at(names, section.sh_name), section});
}

void ObjectFile::read_symbols(const Elf64_Shdr& table) {
  std::vector<Elf64_Word> large_numbers;
  for (const Section& section : sections) {
    if (section.header.sh_type == SHT_SYMTAB_SHNDX)
      large_numbers = records_in<Elf64_Word>(bytes_of(section.header));
  }
  const std::string_view names = bytes_of(sections.at(table.sh_link).header);
  for (const Elf64_Sym& entry : records_in<Elf64_Sym>(bytes_of(table))) {
    const size_t section = entry.st_shndx == SHN_XINDEX     ? large_numbers.at(symbols.size())
                           : entry.st_shndx < SHN_LORESERVE ? entry.st_shndx
                                                            : 0;
    symbols.push_back({string_at(names, entry.st_name), entry, section});
    if (section != 0) definitions_[symbols.back().name] = symbols.size() - 1;
  }
}

// The tables that may have grown go to the end of the file. All else stays in its place.
std::string ObjectFile::to_bytes() const {
  std::string bytes = bytes_;
  std::vector<Elf64_Shdr> headers(sections.size());
  std::ranges::transform(sections, headers.begin(), &Section::header);
  const auto move_to_end = [&](Elf64_Shdr& header, std::string_view contents) {
    bytes.resize((bytes.size() + 7) / 8 * 8);
    header.sh_offset = bytes.size();
    header.sh_size = contents.size();
    bytes += contents;
  };
  const auto table = std::ranges::find(headers, Elf64_Word{SHT_SYMTAB}, &Elf64_Shdr::sh_type);
  if (table == headers.end()) return bytes;

  std::string names(bytes_of(headers[table->sh_link]));  // Clang has the sections' there too.
  std::vector<Elf64_Sym> entries;
  std::vector<Elf64_Word> large_numbers;
  for (const Symbol& symbol : symbols) {
    entries.push_back(symbol.entry);
    large_numbers.push_back(symbol.entry.st_shndx == SHN_XINDEX ? symbol.section : 0);
    if (symbol.name == string_at(names, symbol.entry.st_name)) continue;
    entries.back().st_name = names.size();
    names += symbol.name + '\0';
  }
  move_to_end(headers[table->sh_link], names);
  move_to_end(*table, bytes_of_records(entries));
  for (Elf64_Shdr& header : headers) {
    if (header.sh_type == SHT_SYMTAB_SHNDX) move_to_end(header, bytes_of_records(large_numbers));
    if (header.sh_type != SHT_RELA) continue;
    const std::string_view relocations = bytes_of_records(sections[header.sh_info].relocations);
    header.sh_size = relocations.size();
    bytes.replace(header.sh_offset, relocations.size(), relocations);
  }
  const auto file = records_in<Elf64_Ehdr>({bytes.data(), sizeof(Elf64_Ehdr)})[0];
  const std::string_view all_headers = bytes_of_records(headers);
  return bytes.replace(file.e_shoff, all_headers.size(), all_headers);
}

std::optional<size_t> ObjectFile::find(const std::string& name) const {
  const auto found = definitions_.find(name);
  return found != definitions_.end() ? std::optional(found->second) : std::nullopt;
}

std::span<char> ObjectFile::contents_of(const Symbol& symbol) {
  const Elf64_Shdr& home = sections.at(symbol.section).header;
  if (home.sh_type == SHT_NOBITS) return {};
  const size_t start = home.sh_offset + symbol.entry.st_value;
  if (start + symbol.entry.st_size > bytes_.size())
    refuse("the compiler's object file ends before {}", symbol.name);
  return {bytes_.data() + start, symbol.entry.st_size};
}

void ObjectFile::add_alias(size_t symbol, std::string name) {
  Symbol alias = symbols[symbol];
  alias.name = std::move(name);
  alias.entry.st_info = ELF64_ST_INFO(STB_GLOBAL, alias.type());
  alias.entry.st_other = STV_HIDDEN;
  symbols.push_back(std::move(alias));
}

size_t ObjectFile::add_reference(std::string name, int type) {
  Elf64_Sym entry{};
  entry.st_info = ELF64_ST_INFO(STB_GLOBAL, type);
  entry.st_other = STV_HIDDEN;
  symbols.push_back({std::move(name), entry, 0});
  return symbols.size() - 1;
}

std::set<std::string> ObjectFile::reached_from(size_t section) const {
  std::set<std::string> names;
  std::set<size_t> seen = {section};
  for (std::vector<size_t> pending = {section}; !pending.empty();) {
    const Section& next = sections.at(pending.back());
    pending.pop_back();
    for (const Elf64_Rela& relocation : next.relocations) {
      const Symbol& target = symbols.at(ELF64_R_SYM(relocation.r_info));
      if (target.section == 0) {
        names.insert(target.name);
      } else if (seen.insert(target.section).second) {
        pending.push_back(target.section);
      }
    }
  }
  return names;
}

}  // namespace foothill::cli
