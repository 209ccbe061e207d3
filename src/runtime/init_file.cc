#include "runtime/init_file.h"

#include <charconv>
#include <nlohmann/json.hpp>

#include "base/error.h"
#include "base/report.h"
#include "base/text_file.h"
#include "runtime/context.h"

namespace foothill {
namespace {

using nlohmann::json;

json parse(const char* path) {
  const std::string contents = plain_text(read_text_file("configPath", path), ACL_ERROR_PARSE_FILE,
                                          text("configPath is \"{}\", which", path));
  if (trim(contents).empty()) return json::object();
  try {
    return json::parse(contents, nullptr, /*allow_exceptions=*/true, /*ignore_comments=*/true);
  } catch (const json::exception& error) {
    fail(ACL_ERROR_PARSE_FILE, "configPath is \"{}\", which is not JSON: {}", path, error.what());
  }
}

int default_device_of(const json& section, const char* path) {
  const auto value = section.find("default_device");
  if (value != section.end() && value->is_primitive()) {
    const std::string written = value->is_string() ? value->get<std::string>() : value->dump();
    const std::string_view digits = trim(written);
    int device = 0;
    const auto [end, error] = std::from_chars(digits.begin(), digits.end(), device);
    if (error == std::errc() && end == digits.end()) {
      require_device(device);
      return device;
    }
  }
  fail(ACL_ERROR_PARSE_FILE,
       R"(configPath is "{}", where "defaultDevice" must be like {{"default_device": "0"}})", path);
}

// torch_npu's own file asks for a dump only after a hardware exception, and a CPU has none.
bool asks_for_something(const std::string& key, const json& section) {
  return !section.empty() && (key != "dump" || section != json{{"dump_scene", "lite_exception"}});
}

}  // namespace

InitFile read_init_file(const char* path) {
  InitFile file;
  if (path == nullptr || *path == '\0') return file;
  const json root = parse(path);
  if (!root.is_object()) {
    fail(ACL_ERROR_PARSE_FILE, "configPath is \"{}\", which holds a JSON {} and not an object",
         path, root.type_name());
  }
  for (const auto& section : root.items()) {
    if (section.key() == "defaultDevice") {
      file.default_device = default_device_of(section.value(), path);
    } else if (asks_for_something(section.key(), section.value())) {
      print_report({Severity::kWarning, "init-file",
                    text("\"{}\" in {} has no effect: Foothill reads only \"defaultDevice\"",
                         section.key(), path)});
    }
  }
  return file;
}

}  // namespace foothill
