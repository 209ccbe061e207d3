#include <CLI/CLI.hpp>
#include <cstdio>

#include "base/run_files.h"
#include "cli/files.h"
#include "cli/ops.h"
#include "cli/project/new_op.h"
#include "cli/project/test_op.h"
#include "cli/python.h"
#include "cli/run.h"
#include "cli/setting_flags.h"
#include "cli/standard_streams.h"

namespace foothill::cli {
namespace {

constexpr int kFailure = 1;
constexpr int kBadUsage = 2;

constexpr const char* kRunHelp = R"(Usage: foothill run [FLAGS] FILE... [-- ARGS]

Compiles C, C++ or Ascend C files against this SDK, runs the program with ARGS, and returns its
exit status. It builds again only when a source, header, library or flag has changed.

These FLAGS set a variable for the program:
  --check[=nan,workspace]    FOOTHILL_CHECK: report what would go wrong on a device
  --strict[=RULE,...]        FOOTHILL_STRICT: fail on the warnings about kernels
  --trace [FILE.json]        FOOTHILL_TRACE: write a timeline, by default to trace.json
  --soc CHIP                 FOOTHILL_SOC: refuse what that chip refuses

Other FLAGS go to the compiler, which is $CXX or else c++:
  -I DIR, -D NAME[=VALUE], -U NAME, -L DIR, -l NAME
  -O..., -g..., -std=..., -W..., -f..., -m...      The default is -O2 -g -std=gnu++17,
                                                   and -O1 for Ascend C.

The flags of the vendor's compiler, such as --npu-arch and --cce-auto-sync=off, are taken too.
)";

constexpr const char* kPythonHelp = R"(Usage: foothill python [FLAGS] ARGS

Runs Python with ARGS, and with torch_npu ready to use Foothill as its device:
  foothill python train.py
  foothill python -m pytest
  foothill python -m pip install transformers

It uses the current Python if that has torch_npu. Otherwise it uses an environment in the cache,
which it makes on first use.

These FLAGS set a variable for the program:
  --check[=nan,workspace]    FOOTHILL_CHECK: report what would go wrong on a device
  --strict[=RULE,...]        FOOTHILL_STRICT: fail on the warnings about kernels
  --trace [FILE.json]        FOOTHILL_TRACE: write a timeline, by default to trace.json
  --soc CHIP                 FOOTHILL_SOC: refuse what that chip refuses
)";

bool asks_for_help(const Command& words) {
  return !words.empty() && (words[0] == "--help" || words[0] == "-h");
}

int python_command(const Command& words) {
  if (!asks_for_help(words)) become_python(words);
  std::fputs(kPythonHelp, stdout);
  return 0;
}

int run_command(const Command& words) {
  if (asks_for_help(words)) {
    std::fputs(kRunHelp, stdout);
    return 0;
  }
  build_and_run(parse_run_request(words));
  return kFailure;
}

CLI::App* add_build_command(CLI::App& app, const char* name, const char* summary,
                            BuildRequest& request) {
  CLI::App* command = app.add_subcommand(name, summary);
  command
      ->add_option("DIR", request.folders,
                   "Folders with op_host/ and op_kernel/, or that hold such")
      ->required();
  command->add_option("--soc", request.soc, "The chip. By default FOOTHILL_SOC, or from AddConfig")
      ->type_name("CHIP");
  command->add_option("--output", request.output, "Where vendors/ goes. By default DIR/build_out")
      ->type_name("FOLDER");
  command->add_option("--vendor", request.vendor, "The package's name. By default DIR's")
      ->type_name("NAME");
  const auto add_repeatable = [&](const char* flag, std::vector<std::string>& values,
                                  const char* type, const char* help) {
    command->add_option(flag, values, help)->type_name(type)->allow_extra_args(false);
  };
  add_repeatable("--dtypes", request.dtypes, "LIST",
                 "Only the columns that start with these dtypes, such as float,float16");
  add_repeatable("-D", request.definitions, "NAME[=VALUE]", "Define a macro");
  add_repeatable("-I", request.include_folders, "FOLDER", "Search a folder for headers");
  command->add_flag("--keep-going", request.keep_going,
                    "If some operators fail, still make a package of the others");
  command->footer(
      "The flags of the vendor's compiler, such as --cce-auto-sync=off, are taken too.");
  return command;
}

int dispatch(int argc, char** argv) {
  const std::string_view command = argc > 1 ? argv[1] : "";
  // Before anything can be refused, so that an earlier run's report is never taken for this one's.
  if ((command == "run" || command == "python" || command == "test-op") &&
      !asks_for_help({argv + 2, argv + argc})) {
    clear_run_report();
  }
  if (command == "run") return run_command({argv + 2, argv + argc});
  if (command == "python") return python_command({argv + 2, argv + argc});

  CLI::App app("Ascend's operator stack on an ordinary CPU.", "foothill");
  app.set_version_flag("--version", "foothill " FOOTHILL_VERSION);
  app.add_subcommand("python", "Run Python with PyTorch and torch_npu ready");
  app.add_subcommand("run", "Compile a client or a kernel against this SDK and run it");
  CLI::App* ops = app.add_subcommand("ops", "List operators with their dtypes, formats and chips");
  std::string name;
  std::string tree;
  CLI::Option* one = ops->add_option("NAME", name, "Describe one operator");
  const CLI::Option* missing =
      ops->add_option("--missing", tree, "List the acl names in a source tree that Foothill lacks")
          ->type_name("PATH")
          ->excludes(one);
  CLI::App* start = app.add_subcommand("new-op", "Start an Ascend C operator project");
  start->add_option("NAME", name, "Its folder, such as AddCustom or add_custom")->required();
  BuildRequest request;
  CLI::App* build =
      add_build_command(app, "build-op", "Build a project into libcust_opapi.so", request);
  build->add_flag("--install", request.install, "Also put it in the SDK's opp/vendors");
  CLI::App* test =
      add_build_command(app, "test-op", "Build a project, and run its examples and tests", request);
  std::string strict;
  test->add_flag("--strict{all}", strict,
                 "Fail on the warnings about kernels, or with =RULE,... on those of some rules");
  const CLI::App* where = app.add_subcommand("sdk", "Print the SDK's folder, which has set_env.sh");
  app.require_subcommand(0, 1);
  Command words(argv + std::min(argc, 1), argv + argc);
  if (command == "build-op" || command == "test-op") request.vendor_flags = VendorFlags(words);
  try {
    app.parse(Command(words.rbegin(), words.rend()));
  } catch (const CLI::Success& done) {
    return app.exit(done);
  }

  if (!strict.empty()) apply_settings({{"FOOTHILL_STRICT", strict}});
  if (*start || *build || *test) {
    // A faulty project is a failure, and not bad usage.
    return run_main(kFailure, [&] {
      if (*start) new_op(name);
      if (*build) return build_op(request).is_whole ? 0 : kFailure;
      return !*test || test_op(request) ? 0 : kFailure;
    });
  }
  if (*where) {
    std::puts(sdk_root().c_str());
    return 0;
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
  using namespace foothill::cli;
  return run_main(kBadUsage, [&] { return dispatch(argc, argv); });
}
