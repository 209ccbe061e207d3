#include "cli/missing/diagnostics.h"

#include <algorithm>
#include <cstdio>
#include <sstream>

#include "base/error.h"
#include "cli/missing/missing.h"
#include "cli/source_files.h"

namespace foothill::cli {
namespace {

std::string without_colours(std::string words) {
  for (size_t start = 0; (start = words.find("\x1b[", start)) != std::string::npos;) {
    const size_t last = words.find_first_of("mK", start);
    words.erase(start, last == std::string::npos ? last : last + 1 - start);
  }
  return words;
}

struct Complaint {
  std::string line;
  std::string_view::size_type message_start;
};

std::vector<Complaint> complaints_in(const std::string& diagnostics) {
  std::vector<Complaint> complaints;
  std::istringstream lines(without_colours(diagnostics));
  for (std::string line; std::getline(lines, line);) {
    const size_t place = std::min(line.find(" error: "), line.find(" undefined reference to "));
    const bool is_new = std::ranges::count(complaints, line, &Complaint::line) == 0;
    if (place != std::string::npos && line[0] != ' ' && is_new) complaints.push_back({line, place});
  }
  return complaints;
}

// Compilers name a member without its class.
bool mentions_name(std::string_view words, const std::string& qualified) {
  const std::string name = qualified.substr(qualified.rfind(':') + 1);
  const auto is_letter_at = [&](size_t place) {
    return place < words.size() &&
           (std::isalnum(static_cast<unsigned char>(words[place])) != 0 || words[place] == '_');
  };
  for (size_t place = 0; (place = words.find(name, place)) != std::string::npos; ++place) {
    if (!is_letter_at(place - 1) && !is_letter_at(place + name.size())) return true;
  }
  return false;
}

std::string line_for(const MissingName& entry) {
  return text("foothill: error: {}:{}: Foothill does not have {}\n", entry.file.string(),
              entry.line, entry.name);
}

std::vector<MissingName> missing_from(const std::vector<fs::path>& files) {
  try {
    return files.empty() ? std::vector<MissingName>() : find_missing(files).missing;
  } catch (const Error&) {
    return {};  // The compiler's own words are still worth showing.
  }
}

}  // namespace

std::string with_missing_names(const std::string& diagnostics, const std::vector<fs::path>& files) {
  std::vector<MissingName> missing = missing_from(files);
  const std::vector<Complaint> complaints = complaints_in(diagnostics);
  if (complaints.empty()) {
    // The compiler speaks another language.
    std::string shown = diagnostics;
    for (const MissingName& entry : missing) {
      if (mentions_name(without_colours(diagnostics), entry.name)) shown += line_for(entry);
    }
    return shown;
  }

  // The scan also sees code that the preprocessor leaves out, so the compiler must agree.
  std::string shown;
  bool has_named = false;
  size_t left_out = 0;
  for (const auto& [line, start] : complaints) {
    const size_t hint = line.find("did you mean", start);
    const std::string_view message = std::string_view(line).substr(0, hint).substr(start);
    const auto entry = std::ranges::find_if(
        missing, [&](const MissingName& name) { return mentions_name(message, name.name); });
    if (entry != missing.end()) {
      shown += line_for(*entry);
      if (hint != std::string::npos) shown += text("  The compiler asks: {}\n", line.substr(hint));
      if (is_included_file(entry->name)) {
        shown += "  If that header is your own, pass its folder with -I.\n";
      } else if (entry->name.find(':') == std::string::npos && !entry->name.starts_with("acl")) {
        shown += "  If that name is your own, it is not declared before this line.\n";
      }
      missing.erase(entry);
      has_named = true;
    } else if (has_named) {
      ++left_out;
    } else {
      shown += line + "\n";
    }
  }
  if (!has_named) return diagnostics;
  if (left_out > 0) {
    shown += text("  Left out: {} later error{} of the compiler's, which may follow from this.\n",
                  left_out, left_out == 1 ? "" : "s");
  }
  return shown + "  `foothill ops --missing PATH` lists all that a source tree lacks.\n";
}

bool run_showing_missing_names(const Command& command, const std::vector<fs::path>& files) {
  const Outcome outcome = run_to_end(command);
  const std::string shown =
      outcome.succeeded ? outcome.diagnostics : with_missing_names(outcome.diagnostics, files);
  std::fwrite(shown.data(), 1, shown.size(), stderr);
  return outcome.succeeded;
}

}  // namespace foothill::cli
