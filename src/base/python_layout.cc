#include "base/python_layout.h"

#include <dlfcn.h>
#include <sys/uio.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <filesystem>
#include <span>
#include <string_view>

namespace foothill {

// Offsets in bytes, on 64-bit builds with the global lock. They are fixed within a minor version.
struct PythonLayout {
  int minor_version;
  int thread_c_frame;  // 0 if the thread's state points to the frame itself.
  int current_frame;
  int frame_code;
  int frame_previous;
  int frame_owner;
  int code_first_line;
  int code_instructions;
  int ascii_characters;
  int other_characters;
};

namespace {

constexpr PythonLayout kPythonLayouts[] = {{11, 56, 8, 32, 48, 69, 72, 184, 48, 72},
                                           {12, 56, 0, 0, 8, 70, 68, 192, 40, 56},
                                           {13, 0, 72, 0, 8, 70, 68, 200, 40, 56},
                                           {14, 0, 72, 0, 8, 74, 68, 208, 40, 56}};
// These are the same in all of them.
constexpr int kFrameInstruction = 56;
constexpr int kCodeFile = 112;
constexpr int kCodeFunction = 120;
constexpr int kCodeLineTable = 136;
constexpr int kObjectLength = 16;
constexpr int kBytesContents = 32;
constexpr int kStringState = 32;
constexpr int kFirstOwnerOfShims = 3;  // The interpreter's own entry frames.
constexpr uintptr_t kReferenceTags = 7;

constexpr int kMostPythonFrames = 256;
constexpr size_t kMostCharacters = 4096;
constexpr size_t kMostHashedBytes = 4096;
constexpr size_t kLongestLineTable = 1 << 24;

template <class T>
T field_of(std::span<const std::byte> object, int offset) {
  T value;
  std::memcpy(&value, &object[offset], sizeof value);
  return value;
}

// Each entry starts with a byte that has its top bit set, a kind and a count of instructions.
int line_in_table(std::span<const uint8_t> table, int line, int64_t instruction) {
  constexpr int kSameLine = 10;
  constexpr int kFirstWithDelta = 13;
  constexpr int kNoLocation = 15;
  for (size_t at = 0; at < table.size() && instruction >= 0; ++at) {
    if ((table[at] & 0x80) == 0) continue;
    const int kind = (table[at] >> 3) & 15;
    instruction -= (table[at] & 7) + 1;
    if (kind >= kSameLine && kind < kFirstWithDelta) line += kind - kSameLine;
    if (kind < kFirstWithDelta || kind == kNoLocation) continue;
    // Six bits to a byte, with the sign in the lowest.
    uint32_t delta = 0;
    for (size_t next = at + 1, shift = 0; next < table.size() && shift < 24; ++next, shift += 6) {
      delta |= (table[next] & 63U) << shift;
      if ((table[next] & 64) == 0) break;
    }
    line += static_cast<int>(delta >> 1) * ((delta & 1) != 0 ? -1 : 1);
  }
  return line;
}

}  // namespace

const PythonLayout* PythonReader::layout_of_process() {
  const auto* version = static_cast<const unsigned long*>(dlsym(RTLD_DEFAULT, "Py_Version"));
  const bool is_free_threaded = dlsym(RTLD_DEFAULT, "_Py_DecRefShared") != nullptr;
  if (version == nullptr || is_free_threaded || *version >> 24 != 3) return nullptr;
  const auto* found = std::ranges::find(kPythonLayouts, static_cast<int>(*version >> 16 & 0xFF),
                                        &PythonLayout::minor_version);
  return found != std::end(kPythonLayouts) ? found : nullptr;
}

// What cannot be read is left as it was.
void PythonReader::read(uintptr_t address, void* into, size_t size) const {
  if (address == 0 || size == 0) return;
  if (!is_foreign_) {
    std::memcpy(into, reinterpret_cast<const void*>(address), size);
    return;
  }
  const iovec local{into, size};
  const iovec remote{reinterpret_cast<void*>(address), size};
  process_vm_readv(getpid(), &local, 1, &remote, 1, 0);
}

std::vector<PythonReader::Position> PythonReader::positions(uintptr_t thread_state) const {
  std::vector<Position> found;
  const uintptr_t holder = layout_.thread_c_frame != 0
                               ? value_at<uintptr_t>(thread_state + layout_.thread_c_frame)
                               : thread_state;
  uintptr_t frame = holder != 0 ? value_at<uintptr_t>(holder + layout_.current_frame) : 0;
  for (int depth = 0; frame != 0 && depth < kMostPythonFrames; ++depth) {
    std::array<std::byte, 80> fields{};
    read(frame, fields.data(), layout_.frame_owner + 1);
    const uintptr_t code = field_of<uintptr_t>(fields, layout_.frame_code) & ~kReferenceTags;
    if (code != 0 && field_of<uint8_t>(fields, layout_.frame_owner) < kFirstOwnerOfShims) {
      found.push_back({code, field_of<uintptr_t>(fields, kFrameInstruction)});
    }
    frame = field_of<uintptr_t>(fields, layout_.frame_previous);
  }
  return found;
}

PythonReader::Code PythonReader::code_at(Position position) const {
  const auto fields = value_at<std::array<std::byte, kCodeLineTable + 8>>(position.code);
  const auto offset =
      static_cast<int64_t>(position.instruction - position.code - layout_.code_instructions);
  return {field_of<uintptr_t>(fields, kCodeFile), field_of<uintptr_t>(fields, kCodeFunction),
          field_of<uintptr_t>(fields, kCodeLineTable),
          field_of<int>(fields, layout_.code_first_line), offset / 2};
}

PythonReader::Characters PythonReader::characters_of(uintptr_t string) const {
  constexpr uint32_t kIsCompact = 0x20;
  constexpr uint32_t kIsAscii = 0x40;
  const auto state = value_at<uint32_t>(string + kStringState);
  const size_t width = (state >> 2) & 7;
  if ((state & kIsCompact) == 0 || width == 0 || width > sizeof(char32_t)) return {};
  return {string + ((state & kIsAscii) != 0 ? layout_.ascii_characters : layout_.other_characters),
          std::min(value_at<size_t>(string + kObjectLength), kMostCharacters), width};
}

std::string PythonReader::text_at(uintptr_t string) const {
  const auto [address, count, width] = characters_of(string);
  std::vector<std::byte> raw(count * width);
  read(address, raw.data(), raw.size());
  std::u32string characters(count, 0);
  for (size_t i = 0; i < count; ++i) {
    char32_t& character = characters[i];
    std::memcpy(&character, &raw[i * width], width);
    // Python keeps a file name's undecodable bytes as surrogates.
    if ((character >= 0xD800 && character <= 0xDFFF) || character > 0x10FFFF) character = '?';
  }
  return std::filesystem::path(characters).string();
}

size_t PythonReader::hash_of(uintptr_t address, size_t size) const {
  size = std::min(size, kMostHashedBytes);
  const std::hash<std::string_view> hash;
  if (!is_foreign_) return hash({reinterpret_cast<const char*>(address), size});
  std::string copy(size, 0);
  read(address, copy.data(), size);
  return hash(copy);
}

PythonReader::Fingerprint PythonReader::fingerprint_of(Position position) const {
  const Code code = code_at(position);
  const auto table_size = value_at<size_t>(code.line_table + kObjectLength);
  size_t contents = table_size + hash_of(code.line_table + kBytesContents, table_size);
  for (const uintptr_t name : {code.file, code.function}) {
    const Characters text = characters_of(name);
    contents = contents * 31 + hash_of(text.address, text.count * text.width);
  }
  return {code.instruction, code.first_line, contents};
}

SourceLine PythonReader::line_at(Position position) const {
  const Code code = code_at(position);
  std::vector<uint8_t> table(
      std::min(value_at<size_t>(code.line_table + kObjectLength), kLongestLineTable));
  read(code.line_table + kBytesContents, table.data(), table.size());
  return {text_at(code.file), line_in_table(table, code.first_line, code.instruction),
          text_at(code.function)};
}

}  // namespace foothill
