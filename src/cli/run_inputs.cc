#include "cli/run_inputs.h"

#include <algorithm>
#include <sstream>

#include "base/text.h"
#include "cli/source_files.h"

namespace foothill::cli {
namespace {

// As in -Wl,-T,layout.ld, -Wl,@options or -fplugin=check.so.
void add_files_named_in(std::string flag, std::set<fs::path>& inputs) {
  std::ranges::replace_if(
      flag, [](char mark) { return mark == '=' || mark == '@'; }, ',');
  std::istringstream parts(flag);
  for (std::string part; std::getline(parts, part, ',');) {
    if (is_file(part)) inputs.insert(part);
  }
}

// One absent folder stands for all the names below it, which keeps the list short.
fs::path first_absent_part(fs::path place, const fs::path& name) {
  for (const fs::path& part : name) {
    place /= part;
    if (std::error_code ignored; !fs::exists(place, ignored)) break;
  }
  return place;
}

}  // namespace

std::set<fs::path> foreseen_inputs(const RunRequest& request, const ProgramScan& program,
                                   const std::vector<std::string>& libraries) {
  std::set<fs::path> inputs = program.places_tried;
  inputs.insert(request.sources.begin(), request.sources.end());
  for (const auto& [file, scan] : program.files) inputs.insert(file.string() + ".gch");
  for (const std::string& flag : request.compiler_flags) {
    if (!flag.starts_with("-D")) add_files_named_in(flag, inputs);
  }
  std::vector<fs::path> folders = folders_in_variable("LIBRARY_PATH");
  folders.insert(folders.end(), request.library_folders.begin(), request.library_folders.end());
  folders.push_back(sdk_root() / "lib64");
  inputs.merge(places_of_libraries(libraries, folders));
  return inputs;
}

std::set<fs::path> places_of_libraries(const std::vector<std::string>& libraries,
                                       const std::vector<fs::path>& searched_folders) {
  std::set<fs::path> places;
  for (const fs::path& folder : searched_folders) {
    for (const std::string& name : libraries) {
      places.insert({folder / text("lib{}.so", name), folder / text("lib{}.a", name)});
      if (name.starts_with(':')) places.insert(folder / name.substr(1));
    }
  }
  return places;
}

std::set<fs::path> places_probed(const std::set<fs::path>& files,
                                 const std::vector<fs::path>& searched_folders) {
  std::set<fs::path> places;
  for (const fs::path& file : files) {
    std::string source = read_file(file);
    if (lower_case(source).find("has_include") == std::string::npos) continue;
    std::erase(source, '\0');
    for (const std::string& header : scan_source(source_text(source, file)).probed_headers) {
      places.insert(file.parent_path() / header);
      for (const fs::path& folder : searched_folders) places.insert(folder / header);
    }
  }
  return places;
}

// The compiler does not say by which name a header was included, so each end of its path counts.
std::set<fs::path> places_that_hide(const std::set<fs::path>& headers,
                                    const std::vector<fs::path>& searched_folders) {
  std::set<fs::path> names;
  for (const fs::path& header : headers) {
    fs::path name = header.filename();
    for (fs::path rest = header.parent_path();; rest = rest.parent_path()) {
      names.insert(name);
      if (!rest.has_filename() || rest.filename() == "..") break;
      name = rest.filename() / name;
    }
  }
  std::set<fs::path> places;
  for (const fs::path& folder : std::set(searched_folders.begin(), searched_folders.end())) {
    for (const fs::path& name : names) places.insert(first_absent_part(folder, name));
  }
  return places;
}

}  // namespace foothill::cli
