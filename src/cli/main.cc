#include <CLI/CLI.hpp>
#include <cstdio>

#include "cli/ops.h"
#include "cli/run.h"

namespace foothill::cli {
namespace {

constexpr int kFailure = 1;
constexpr int kBadUsage = 2;

constexpr const char* kRunHelp = R"(Usage: foothill run [FLAGS] FILE... [-- ARGS]

Compiles C or C++ files against this SDK, runs the program with ARGS, and returns its exit status.
It builds again only when a source, header, library or flag has changed.

FLAGS go to the compiler, which is $CXX or else c++:
  -I DIR, -D NAME[=VALUE], -U NAME, -L DIR, -l NAME
  -O..., -g..., -std=..., -W..., -f..., -m...      The default is -O2 -g -std=gnu++17.
)";

int run_command(const Command& words) {
  if (!words.empty() && (words[0] == "--help" || words[0] == "-h")) {
    std::fputs(kRunHelp, stdout);
    return 0;
  }
  build_and_run(parse_run_request(words));
  return kFailure;
}

int dispatch(int argc, char** argv) {
  if (argc > 1 && std::string_view(argv[1]) == "run") return run_command({argv + 2, argv + argc});

  CLI::App app("Ascend's operator stack on an ordinary CPU.", "foothill");
  app.set_version_flag("--version", "foothill " FOOTHILL_VERSION);
  app.add_subcommand("run", "Compile a client against this SDK and run it");
  CLI::App* ops = app.add_subcommand("ops", "List operators with their dtypes, formats and chips");
  std::string name;
  std::string tree;
  CLI::Option* one = ops->add_option("NAME", name, "Describe one operator");
  const CLI::Option* missing =
      ops->add_option("--missing", tree, "List the acl names in a source tree that Foothill lacks")
          ->type_name("PATH")
          ->excludes(one);
  try {
    app.parse(argc, argv);
  } catch (const CLI::Success& request) {
    return app.exit(request);
  }

  if (!*ops) {
    std::fputs(app.help().c_str(), stderr);
    return kBadUsage;
  }
  if (*missing) return print_missing(tree) ? 0 : kFailure;
  if (*one) {
    print_operator(name);
  } else {
    print_all_operators();
  }
  return 0;
}

}  // namespace
}  // namespace foothill::cli

int main(int argc, char** argv) {
  try {
    return foothill::cli::dispatch(argc, argv);
  } catch (const std::exception& error) {
    std::fprintf(stderr, "foothill: error: %s\n", error.what());
    return foothill::cli::kBadUsage;
  }
}
