#include "cli/missing/source_tree.h"

#include <algorithm>

#include "base/error.h"
#include "cli/source_files.h"

namespace foothill::cli {
namespace {

bool is_version_control(const fs::path& name) {
  return name == ".git" || name == ".hg" || name == ".svn";
}

bool is_editors_lock(const fs::path& link) { return link.filename().native().starts_with(".#"); }

// A project may keep it in its own tree. Its libraries hold the names that they only refuse.
bool is_this_sdk(const fs::path& folder) {
  std::error_code ignored;
  return fs::equivalent(folder, sdk_root(), ignored);
}

// Links are followed, so a file may have several paths.
fs::path without_links(const fs::path& path) {
  std::error_code error;
  const fs::path real = fs::canonical(path, error);
  return error ? path : real;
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
  insert_headers_in_braces();
}

// What such a header declares belongs to the namespace or the class around its #include.
void SourceTree::insert_headers_in_braces() {
  std::map<ParsedSource*, std::vector<Token>> longer;
  for (ParsedSource& source : sources) {
    const std::map<int, size_t>& places = source.includes_in_braces;
    for (auto place = places.rbegin(); place != places.rend(); ++place) {
      const auto header = included_at_line_.find({&source, place->first});
      if (header == included_at_line_.end()) continue;
      std::vector<Token> inserted = header->second->code;
      for (Token& token : inserted) token.line = place->first;
      std::vector<Token>& code = longer.try_emplace(&source, source.code).first->second;
      code.insert(code.begin() + static_cast<ptrdiff_t>(place->second), inserted.begin(),
                  inserted.end());
    }
  }
  for (auto& [source, code] : longer) source->code = std::move(code);
}

SourceSet SourceTree::compiled_with(const ParsedSource& source) const {
  SourceSet reached = {&source};
  for (const Edges* edges : {&includers_, &includes_}) {
    for (std::vector pending(reached.begin(), reached.end()); !pending.empty();) {
      const auto [first, end] = edges->equal_range(pending.back());
      pending.pop_back();
      for (auto edge = first; edge != end; ++edge) {
        if (reached.insert(edge->second).second) pending.push_back(edge->second);
      }
    }
  }
  return reached;
}

void SourceTree::add_folder(const fs::path& folder) {
  if (!seen_.emplace(without_links(folder), nullptr).second) return;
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
    } else if (status.type() == fs::file_type::not_found && (!is_code || is_editors_lock(entry))) {
      broken_links.insert(entry);
    } else if (is_code || (error && !entry.has_extension())) {
      // A link without a suffix may lead to a folder.
      failures.push_back(text("cannot read {}: {}", entry.string(),
                              error ? error.message() : "It is not a plain file"));
    } else {
      other_files.insert(entry);
    }
  }
}

const ParsedSource* SourceTree::add_source(const fs::path& file) {
  const auto [entry, is_new] = seen_.emplace(without_links(file), nullptr);
  if (!is_new) return entry->second;
  try {
    if (is_binary_file(file)) refuse("{} is not source code", file.string());
    entry->second = &sources.emplace_back(file, read_source(file));
    macros.add(*entry->second);
  } catch (const Error& error) {
    failures.emplace_back(error.what());
  }
  return entry->second;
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
    if (const ParsedSource* header = add_source(file)) {
      includes_.emplace(&source, header);
      includers_.emplace(header, &source);
      included_at_line_[{&source, operand[0].line}] = header;
    }
  }
}

}  // namespace foothill::cli
