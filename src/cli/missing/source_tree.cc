#include "cli/missing/source_tree.h"

#include <algorithm>

#include "base/error.h"
#include "cli/source_files.h"

namespace foothill::cli {
namespace {

bool is_version_control(const fs::path& name) {
  return name == ".git" || name == ".hg" || name == ".svn";
}

// A project may keep it in its own tree. Its libraries hold the names that they only refuse.
bool is_this_sdk(const fs::path& folder) {
  std::error_code ignored;
  return fs::equivalent(folder, sdk_root(), ignored);
}

}  // namespace

SourceTree::SourceTree(const std::vector<fs::path>& roots) {
  for (const fs::path& root : roots) {
    if (fs::is_directory(root)) {
      add_folder(root);
    } else {
      files_by_name_.emplace(root.filename(), root);
      add_source(root);
    }
  }
  // The list grows meanwhile. Names that macros make wait until the other headers have been read.
  for (size_t plain = 0, made = 0; made < sources.size();) {
    for (; plain < sources.size(); ++plain) {
      for (const std::vector<Token>& operand : sources[plain].includes) {
        follow(sources[plain], operand);
      }
    }
    const ParsedSource& source = sources[made++];
    for (const std::vector<Token>& operand : source.includes) {
      if (!is_word(operand[0].text)) continue;
      bool is_known = false;
      macros.expand(source, operand, [&](const std::vector<Token>& expanded) {
        if (expanded.empty() || is_word(expanded[0].text)) return;
        is_known = true;
        follow(source, expanded);
      });
      if (!is_known) {
        outer_headers.push_back({std::string(operand[0].text), &source, operand[0].line, true});
      }
    }
  }
}

// Links are followed, so a file may have several paths.
bool SourceTree::is_new(const fs::path& path) {
  std::error_code error;
  const fs::path real = fs::canonical(path, error);
  return error || seen_.insert(real).second;
}

void SourceTree::add_folder(const fs::path& folder) {
  if (!is_new(folder)) return;
  std::error_code error;
  std::set<fs::path> entries;
  for (fs::directory_iterator next(folder, error), end; !error && next != end;
       next.increment(error)) {
    entries.insert(next->path());
  }
  if (error) failures.push_back(text("cannot read {}: {}", folder.string(), error.message()));
  for (const fs::path& entry : entries) {
    const fs::file_status status = fs::status(entry, error);
    const bool is_code = is_source_file(entry) || is_included_file(entry);
    if (fs::is_directory(status)) {
      if (!is_version_control(entry.filename()) && !is_this_sdk(entry)) add_folder(entry);
    } else if (fs::is_regular_file(status)) {
      files_by_name_.emplace(entry.filename(), entry);
      if (is_code) {
        add_source(entry);
      } else {
        other_files.insert(entry);
      }
    } else if (is_code || (error && !entry.has_extension())) {
      // A broken link without a suffix may have led to a folder.
      failures.push_back(text("cannot read {}: {}", entry.string(),
                              error ? error.message() : "It is not a plain file"));
    } else {
      other_files.insert(entry);
    }
  }
}

void SourceTree::add_source(const fs::path& file) {
  if (!is_new(file)) return;
  try {
    if (is_binary_file(file)) refuse("{} is not source code", file.string());
    macros.add(sources.emplace_back(file, read_source(file)));
  } catch (const Error& error) {
    failures.emplace_back(error.what());
  }
}

void SourceTree::follow(const ParsedSource& source, const std::vector<Token>& operand) {
  if (is_word(operand[0].text)) return;
  std::string name;
  for (const Token& token : operand) name += token.text;
  const bool is_quoted = name[0] == '"';
  name = name.substr(1, name.find(is_quoted ? '"' : '>', 1) - 1);
  std::ranges::replace(name, '\\', '/');

  std::vector<fs::path> found;
  if (const fs::path beside = source.path.parent_path() / name; is_file(beside)) {
    found.push_back(beside);
  } else {
    // The build's -I flags are unknown, so any file whose path ends like this may be meant.
    std::string tail = "/" + fs::path(name).lexically_normal().string();
    while (tail.starts_with("/../")) tail.erase(0, std::size("/..") - 1);
    const auto [first, end] = files_by_name_.equal_range(fs::path(name).filename());
    for (auto file = first; file != end; ++file) {
      if (fs::absolute(file->second).lexically_normal().string().ends_with(tail)) {
        found.push_back(file->second);
      }
    }
  }
  if (found.empty()) outer_headers.push_back({name, &source, operand[0].line, is_quoted});
  for (const fs::path& file : found) {
    other_files.erase(file);
    add_source(file);
  }
}

}  // namespace foothill::cli
