#include "cli/run_request.h"

#include <algorithm>

#include "base/error.h"
#include "cli/source_files.h"

namespace foothill::cli {
namespace {

void add_file(RunRequest& request, const fs::path& file) {
  if (!fs::is_regular_file(file)) {
    refuse("{} is not a file. Arguments for the program go after --", file.string());
  }
  if (is_source_file(file)) {
    request.sources.push_back(file);
  } else if (is_binary_file(file)) {
    request.binaries.push_back(fs::absolute(file));
  } else {
    refuse("{} must end in {}. Arguments for the program go after --", file.string(),
           suffixes_text());
  }
}

void add_option(RunRequest& request, char letter, const std::string& value) {
  if (letter == 'I') {
    request.include_folders.emplace_back(value);
  } else if (letter == 'L') {
    request.library_folders.push_back(fs::absolute(value));
  } else if (letter == 'l') {
    request.libraries.push_back(value);
  } else {
    request.compiler_flags.push_back(text("-{}{}", letter, value));
  }
}

bool is_flag_of(const std::string& word, std::string_view letters) {
  return word.size() > 1 && letters.find(word[1]) != std::string_view::npos;
}

}  // namespace

RunRequest parse_run_request(Command words) {
  RunRequest request;
  request.vendor_flags = VendorFlags(words);
  request.compiler_flags = request.vendor_flags.for_compiler();
  const auto end = std::find(words.cbegin(), words.cend(), "--");
  if (end != words.cend()) request.program_arguments.assign(end + 1, words.cend());
  for (auto next = words.cbegin(); next != end;) {
    const std::string& word = *next++;
    if (!word.starts_with('-')) {
      add_file(request, word);
    } else if (is_flag_of(word, "IDULl")) {
      if (word.size() == 2 && next == end) refuse("{} needs a value", word);
      add_option(request, word[1], word.size() == 2 ? *next++ : word.substr(2));
    } else if (word.starts_with("-std=")) {
      (word.find("++") != std::string::npos ? request.cxx_standard : request.c_standard) = word;
    } else if (is_flag_of(word, "OgWfm") || word == "-pthread") {
      request.compiler_flags.push_back(word);
    } else if (!take_setting(request.settings, word, next, end)) {
      refuse("{} is not a flag of foothill run. See foothill run --help", word);
    }
  }
  if (request.sources.empty()) refuse("foothill run needs a source file. See foothill run --help");
  return request;
}

}  // namespace foothill::cli
