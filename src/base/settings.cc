#include "base/settings.h"

#include <algorithm>
#include <atomic>
#include <charconv>
#include <cstdlib>
#include <forward_list>
#include <mutex>
#include <sstream>
#include <string>

#include "base/error.h"
#include "base/fork.h"
#include "base/report.h"
#include "base/strict.h"

namespace foothill {
namespace {

constexpr int kMaxThreads = 1024;
constexpr const char* kDefaultChip = "Ascend910B3";

class Variable {
 public:
  Variable(const char* name, FunctionRef<const char*(const char*)> lookup) : name_(name) {
    const char* found = lookup(name);
    written_ = found != nullptr ? found : "";
    value_ = lower_case(trim(written_));
    if (value_ == "on" || value_ == "true" || value_ == "yes") value_ = "1";
    if (value_ == "off" || value_ == "false" || value_ == "no") value_ = "0";
  }

  bool is_set() const { return !value_.empty(); }
  const std::string& value() const { return value_; }

  // As written. `usual` stands in for 1, if there is such a file.
  std::string file(const char* usual) const {
    if (value_ == "1" && usual == nullptr) reject("must name a file");
    return value_ == "0" ? "" : value_ == "1" ? usual : std::string(trim(written_));
  }

  // What stands between commas or spaces.
  std::vector<std::string> words() const {
    std::string spaced = value_;
    std::replace(spaced.begin(), spaced.end(), ',', ' ');
    std::istringstream stream(spaced);
    return {std::istream_iterator<std::string>(stream), {}};
  }

  [[noreturn]] void reject(const std::string& rule) const {
    refuse("{} is \"{}\", but {}", name_, written_, rule);
  }

 private:
  const char* name_;
  std::string written_;
  std::string value_;
};

const Chip* parse_chip(const Variable& variable) {
  if (const Chip* chip = find_chip(variable.value())) return chip;
  std::vector<std::string> chips;
  for (const Chip& chip : known_chips()) chips.emplace_back(chip.name);
  std::vector<std::string> families(kChipFamilyCount);
  for (int i = 0; i < kChipFamilyCount; ++i) {
    families[i] = profile_of(static_cast<ChipFamily>(i)).definition_name;
  }
  variable.reject(text("must be a family ({}) or a chip ({})", join(families), join(chips)));
}

int parse_count(const Variable& variable, int most) {
  const char* end = variable.value().data() + variable.value().size();
  int count = 0;
  if (std::from_chars(variable.value().data(), end, count).ptr != end || count < 1 ||
      count > most) {
    variable.reject(text("must be a whole number from 1 to {}", most));
  }
  return count;
}

// As torch_npu reads it: the list ends at what is no device's id, and shows none unless it ascends.
std::vector<int> parse_visible_devices(const char* list, int devices_in_machine) {
  std::vector<int> ids;
  std::istringstream fields(list);
  for (std::string field; std::getline(fields, field, ',');) {
    const std::string_view digits = trim(field);
    int id = -1;
    std::from_chars(digits.begin(), digits.end(), id);
    if (id < 0 || id >= devices_in_machine) break;
    if (!ids.empty() && id <= ids.back()) return {};
    ids.push_back(id);
  }
  return ids;
}

uint64_t parse_size(const Variable& variable) {
  const char* end = variable.value().data() + variable.value().size();
  double bytes = 0;
  const char* rest =
      std::from_chars(variable.value().data(), end, bytes, std::chars_format::fixed).ptr;
  std::string_view unit = trim({rest, end});
  const size_t power = unit.empty() ? std::string::npos : std::string_view("kmgt").find(unit[0]);
  if (power != std::string::npos) {
    bytes *= static_cast<double>(uint64_t{1} << (10 * (power + 1)));
    unit.remove_prefix(unit.substr(1).starts_with('i') ? 2 : 1);
  }
  if (!(bytes >= 1 && bytes <= 0x1p50) || !(unit.empty() || unit == "b")) {
    variable.reject("must be a size from 1 byte to 1024T, such as 1048576, 512M or 8G");
  }
  return static_cast<uint64_t>(bytes);
}

Simd parse_simd(const Variable& variable) {
  const std::vector<std::string> names(std::begin(kSimdNames), std::end(kSimdNames));
  const auto found = std::find(names.begin(), names.end(), variable.value());
  if (found == names.end()) variable.reject("must be " + join(names, " or "));
  return static_cast<Simd>(found - names.begin());
}

// Of the first `count` checks.
decltype(Settings::checks_off) parse_checks(const Variable& variable,
                                            size_t count = std::size(kCheckNames)) {
  const std::vector<std::string> known(kCheckNames, kCheckNames + count);
  decltype(Settings::checks_off) chosen;
  for (const std::string& name : variable.words()) {
    const auto found = std::find(known.begin(), known.end(), name);
    if (found != known.end()) {
      chosen.set(found - known.begin());
    } else if (name == "all") {
      chosen.set();
    } else {
      variable.reject(text("must be all, or some of these with commas between: {}", join(known)));
    }
  }
  return chosen;
}

// A bit for each rule for kernels.
uint64_t parse_strict(FunctionRef<const char*(const char*)> lookup) {
  constexpr auto kRules = static_cast<size_t>(Check::kTilingFailure);
  static_assert(kRules < 64);
  constexpr uint64_t kAll = (uint64_t{1} << kRules) - 1;
  const Variable variable("FOOTHILL_STRICT", lookup);
  if (variable.value() == "0") return 0;
  if (variable.value() == "1") return kAll;
  return (parse_checks(variable, kRules) & decltype(Settings::checks_off)(kAll)).to_ullong();
}

void parse_checking(const Variable& variable, Settings& parsed) {
  if (variable.value() == "0") return;
  for (const std::string& word : variable.words()) {
    if (word != "1" && word != "all" && word != "nan" && word != "workspace") {
      variable.reject("must be 0, 1, all, or some of nan and workspace with commas between");
    }
    parsed.checking = true;
    if (word == "all" || word == "nan") parsed.checks_for_nan = true;
    if (word == "all" || word == "workspace") parsed.asks_for_workspace = true;
  }
}

// Takes what comes before the next colon.
std::string_view take_field(std::string_view& rest) {
  const std::string_view field = rest.substr(0, rest.find(':'));
  rest.remove_prefix(std::min(rest.size(), field.size() + 1));
  return field;
}

template <class Number>
bool parse_nonzero(std::string_view digits, Number& number) {
  const auto [end, error] = std::from_chars(digits.begin(), digits.end(), number);
  return error == std::errc() && end == digits.end() && number != 0;
}

std::optional<PlannedFailure> parse_failure(std::string_view entry) {
  if (entry.ends_with(':')) return std::nullopt;
  PlannedFailure failure;
  std::string_view name = take_field(entry);
  failure.is_task = name == "task" || name.starts_with("task/");
  if (name != "task") {
    failure.name = failure.is_task ? name.substr(name.find('/') + 1) : name;
    const auto is_letter = [](char c) { return (c >= 'a' && c <= 'z') || c == '_'; };
    const auto fits = [&](char c) { return is_letter(c) || (c >= '0' && c <= '9'); };
    if (!is_letter(failure.name[0]) || !std::ranges::all_of(failure.name, fits)) return {};
  }
  if (!entry.empty()) {
    std::string_view nth = take_field(entry);
    failure.repeats = nth.ends_with('+');
    if (failure.repeats) nth.remove_suffix(1);
    if (!parse_nonzero(nth, failure.nth)) return std::nullopt;
  }
  if (!entry.empty() && !parse_nonzero(entry, failure.code)) return std::nullopt;
  return failure;
}

std::vector<PlannedFailure> parse_failures(const Variable& variable) {
  std::vector<PlannedFailure> failures;
  if (variable.value() == "0") return failures;
  for (const std::string& entry : variable.words()) {
    const std::optional<PlannedFailure> failure = parse_failure(entry);
    if (!failure) {
      variable.reject(
          "must be entries NAME[:N[:CODE]] with commas between, such as aclrtMalloc:3:207001. NAME "
          "is a function, task or task/OPERATOR; N counts from 1, and N+ also fails later ones; "
          "CODE is a number other than 0");
    }
    failures.push_back(*failure);
  }
  return failures;
}

std::atomic<const Settings*> current{nullptr};
std::atomic<uint64_t> strict_rules{0};

}  // namespace

Settings parse_settings(FunctionRef<const char*(const char*)> variable) {
  Settings parsed{.device_memory = physical_memory_bytes(), .simd = best_simd()};
  if (const Variable soc("FOOTHILL_SOC", variable); soc.is_set()) parsed.chip = parse_chip(soc);
  if (const Variable threads("FOOTHILL_THREADS", variable); threads.is_set()) {
    parsed.threads = parse_count(threads, kMaxThreads);
  }
  const Variable devices("FOOTHILL_DEVICES", variable);
  if (devices.is_set()) parsed.devices = parse_count(devices, kMaxDevices);
  if (const char* visible = variable("ASCEND_RT_VISIBLE_DEVICES")) {
    parsed.visible_devices =
        parse_visible_devices(visible, devices.is_set() ? parsed.devices : kMaxDevices);
    parsed.devices = static_cast<int>(parsed.visible_devices.size());
  }
  if (const Variable memory("FOOTHILL_MEMORY", variable); memory.is_set()) {
    parsed.device_memory = parse_size(memory);
  }
  if (const Variable simd("FOOTHILL_SIMD", variable); simd.is_set()) {
    parsed.simd = std::min(parsed.simd, parse_simd(simd));
  }
  parsed.checks_off = parse_checks(Variable("FOOTHILL_CHECKS_OFF", variable));
  parse_strict(variable);
  parse_checking(Variable("FOOTHILL_CHECK", variable), parsed);
  parsed.suppression_file = Variable("FOOTHILL_SUPPRESS", variable).file(nullptr);
  parsed.report_file = Variable("FOOTHILL_REPORT", variable).file("report.json");
  parsed.trace_file = Variable("FOOTHILL_TRACE", variable).file("trace.json");
  parsed.failures = parse_failures(Variable("FOOTHILL_FAIL", variable));
  return parsed;
}

void reload_settings() {
  struct History {
    ForkSafe<std::mutex> mutex;
    std::forward_list<Settings> versions;
  };
  static History& history = *new History;

  try {
    const auto variable = [](const char* name) -> const char* { return std::getenv(name); };
    const Settings parsed = parse_settings(variable);
    strict_rules = parse_strict(variable);
    const std::lock_guard lock(history.mutex);
    if (history.versions.empty() || history.versions.front() != parsed) {
      current = &history.versions.emplace_front(parsed);
    }
  } catch (const Error& error) {
    print_report({Severity::kError, "bad-setting", error.what()});
    throw;
  }
}

const Settings& settings() {
  if (current.load(std::memory_order_acquire) == nullptr) reload_settings();
  return *current.load(std::memory_order_acquire);
}

bool is_on(Check check) { return !settings().checks_off[static_cast<int>(check)]; }

bool is_strict(Check check) {
  return is_on(check) && check < Check::kTilingFailure &&
         ((strict_rules >> static_cast<int>(check)) & 1) != 0;
}

const Chip& reported_chip() {
  const Chip* named = settings().chip;
  return named != nullptr ? *named : *find_chip(kDefaultChip);
}

}  // namespace foothill
