#include "cli/rewriter/preprocessed_code.h"

#include <algorithm>
#include <charconv>
#include <utility>

#include "base/text.h"

namespace foothill::cli {
namespace {

constexpr std::string_view kOpeners = "([{<";

}  // namespace

PreprocessedCode::PreprocessedCode(std::string_view source) : source_(source) {
  int directive_line = 0;
  for (const Token& token : tokenize(source)) {
    const size_t start = token.text.data() - source.data();
    if (token.text == "#" && (start == 0 || source[start - 1] == '\n')) {
      directive_line = token.line;
      read_marker(token);
    }
    if (token.line == directive_line) continue;
    tokens_.push_back(token.text);
    lines_.push_back(token.line);
  }

  // The SDK's folder may have several spellings, each of which leads to the language's headers.
  std::set<std::string_view> sdk_folders;
  for (const Origin& origin : origins_) {
    for (const char* header : {"include/ascendc/language/", "include/ascendc/kernel_operator.h"}) {
      if (const size_t place = origin.file.rfind(header); place != kNone)
        sdk_folders.insert(origin.file.substr(0, place + std::string_view("include/").size()));
    }
  }
  for (Origin& origin : origins_) {
    origin.is_sdks = std::ranges::any_of(
        sdk_folders, [&](std::string_view folder) { return origin.file.starts_with(folder); });
  }
}

// # 12 "file" 1 3
void PreprocessedCode::read_marker(const Token& mark) {
  std::string_view marker = source_.substr(mark.text.data() - source_.data());
  // A zero would end a message.
  marker = marker.substr(0, marker.find_first_of(std::string_view("\n\0", 2)));
  const size_t open = marker.find('"');
  const size_t close = marker.rfind('"');
  int line = 0;
  if (!marker.starts_with("# ") || open == close ||
      std::from_chars(marker.data() + 2, marker.data() + open, line).ec != std::errc())
    return;
  origins_.push_back({size(), marker.substr(open + 1, close - open - 1),
                      int64_t{line} - mark.line - 1, marker.find('3', close) != kNone});
}

const PreprocessedCode::Origin& PreprocessedCode::origin_of(size_t i) const {
  return *(std::ranges::upper_bound(origins_, i, {}, &Origin::first_token) - 1);
}

size_t PreprocessedCode::partner(size_t i) const {
  const bool forward = kOpeners.find((*this)[i]) != kNone;
  const bool is_angle = tokens_[i] == "<" || tokens_[i] == ">";
  for (int depth = 0, angles = 0; i < size(); i += forward ? 1 : kNone) {
    const std::string_view token = tokens_[i];
    if (is_angle && (token == ";" || depth * (forward ? 1 : -1) < 0)) break;
    if (token == "(" || token == "[" || token == "{") ++depth;
    if (token == ")" || token == "]" || token == "}") --depth;
    if (is_angle && depth == 0) angles += token == "<" ? 1 : token == ">" ? -1 : 0;
    if (depth == 0 && angles == 0) return i;
  }
  return kNone;
}

size_t PreprocessedCode::after(size_t i) const {
  const size_t last = i < size() && kOpeners.find(tokens_[i]) != kNone ? partner(i) : i;
  return (last == kNone ? i : last) + 1;
}

std::string PreprocessedCode::text_of(size_t first, size_t end) const {
  std::string joined;
  for (size_t i = first; i < end; ++i) {
    if (i > first && offset(i) != offset(i - 1) + tokens_[i - 1].size()) joined += ' ';
    joined += tokens_[i];
  }
  return joined;
}

std::string PreprocessedCode::place_of(size_t i) const {
  const Origin& origin = origin_of(i);
  if (origin.file.empty()) return "the source";
  return text("{}:{}", origin.file, lines_[i] + origin.line_shift);
}

std::set<std::string> PreprocessedCode::files_outside_sdk() const {
  std::set<std::string> files;
  for (const Origin& origin : origins_) {
    if (origin.is_sdks) continue;
    std::string file;
    for (size_t i = 0; i < origin.file.size(); ++i) {
      const bool is_escaped = origin.file[i] == '\\' && i + 1 < origin.file.size();
      if (is_escaped) ++i;
      // Clang writes each byte outside ASCII as three octal digits.
      const std::string_view octal = origin.file.substr(i, is_escaped ? 3 : 0);
      auto byte = static_cast<unsigned char>(origin.file[i]);
      if (std::from_chars(octal.data(), octal.data() + octal.size(), byte, 8).ec == std::errc())
        i += octal.size() - 1;
      file += static_cast<char>(byte);
    }
    files.insert(file);
  }
  return files;
}

void Edits::insert_before(size_t token, std::string words) {
  edits_.push_back({code_.offset(token), 0, std::move(words)});
}

void Edits::insert_after(size_t token, std::string words) {
  edits_.push_back({code_.offset(token) + code_[token].size(), 0, std::move(words)});
}

void Edits::replace(size_t first, size_t end, std::string words) {
  for (size_t i = first; i < end; ++i) {
    std::string inserted = std::exchange(words, "");
    inserted.resize(std::max(inserted.size(), code_[i].size()), ' ');
    // A literal that spans lines is left for the compiler to refuse.
    if (code_[i].find('\n') == PreprocessedCode::kNone)
      edits_.push_back({code_.offset(i), code_[i].size(), std::move(inserted)});
  }
}

std::string Edits::applied_to(std::string_view source) const {
  std::vector<Edit> edits = edits_;
  std::ranges::stable_sort(edits, {},
                           [](const Edit& edit) { return std::pair(edit.offset, edit.erased); });
  std::string rewritten;
  size_t done = 0;
  for (Edit& edit : edits) {
    if (edit.offset < done) continue;  // A launch inside another's arguments finds them twice.
    std::ranges::replace(edit.inserted, '\n', ' ');  // A copied literal may hold one.
    rewritten.append(source.substr(done, edit.offset - done)).append(edit.inserted);
    done = edit.offset + edit.erased;
  }
  return rewritten.append(source.substr(done));
}

}  // namespace foothill::cli
