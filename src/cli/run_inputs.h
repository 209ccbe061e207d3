// The files on which a program of `foothill run` depends. They include the places where there is no
// file, but a new one would be read.
#pragma once

#include <set>
#include <vector>

#include "cli/program_scan.h"
#include "cli/run_request.h"

namespace foothill::cli {

// Those that can be told without building. `libraries` are as -l takes them.
std::set<fs::path> foreseen_inputs(const RunRequest& request, const ProgramScan& program,
                                   const std::vector<std::string>& libraries);

std::set<fs::path> places_of_libraries(const std::vector<std::string>& libraries,
                                       const std::vector<fs::path>& searched_folders);

// Where a __has_include in one of `files` looks.
std::set<fs::path> places_probed(const std::set<fs::path>& files,
                                 const std::vector<fs::path>& searched_folders);

// Where a header would hide one of `headers`, which the compiler has read.
std::set<fs::path> places_that_hide(const std::set<fs::path>& headers,
                                    const std::vector<fs::path>& searched_folders);

}  // namespace foothill::cli
