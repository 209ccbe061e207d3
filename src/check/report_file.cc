#include "check/report_file.h"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <charconv>
#include <sstream>
#include <unordered_map>

#include "base/locked_draft.h"
#include "base/run_files.h"
#include "base/text.h"
#include "check/output_file.h"

namespace foothill::check {
namespace {

constexpr std::string_view kBeforeErrors = R"({"version": 1, "errors": )";
constexpr std::string_view kBeforeSuppressed = R"(, "suppressed": )";
constexpr std::string_view kBeforeCount = R"(, "count": )";
constexpr std::string_view kStartOfError = R"(  {"severity": "error")";

template <class Items, class ToJson>
std::string json_array(const Items& items, const ToJson& to_json) {
  std::string array;
  for (const auto& item : items) array += (array.empty() ? "" : ", ") + to_json(item);
  return "[" + array + "]";
}

std::string frame_json(const Frame& frame) {
  return text(R"({{"file": {}, "line": {}, "function": {}, "object": {}, "offset": {}}})",
              json_string(frame.source.file), frame.source.line, json_string(frame.source.function),
              json_string(frame.object), frame.offset);
}

std::string stack_json(const Stack& stack) {
  return text(R"({{"role": {}, "call": {}, "frames": {}}})", json_string(stack.role),
              json_string(stack.call), json_array(stack.frames, frame_json));
}

// The report's line in the file, without the digits of its count.
std::string report_line(const Report& report) {
  return text(R"(  {{"severity": "{}", "check": {}, "message": {}{}, "notes": {}, "stacks": {}}})",
              report.severity == Severity::kError ? "error" : "warning", json_string(report.kind),
              json_string(report.message), kBeforeCount, json_array(report.notes, json_string),
              json_array(report.stacks, stack_json));
}

// Takes the number that follows `key` out of `line`. No string in JSON can look like a key.
uint64_t take_number(std::string& line, std::string_view key) {
  const size_t found = line.find(key);
  if (found == std::string::npos) return 0;
  const char* digits = line.data() + found + key.size();
  uint64_t number = 0;
  line.erase(found + key.size(),
             std::from_chars(digits, line.data() + line.size(), number).ptr - digits);
  return number;
}

// The file has its totals on the first line, and each report on one of its own.
class ReportList {
 public:
  explicit ReportList(const std::string& contents) {
    std::istringstream lines(contents);
    std::string line;
    if (!std::getline(lines, line) || !line.starts_with(kBeforeErrors)) return;
    had_errors_ = take_number(line, kBeforeErrors) > 0;
    suppressed_ = take_number(line, kBeforeSuppressed);
    while (std::getline(lines, line)) {
      const uint64_t count = take_number(line, kBeforeCount);
      const size_t end = line.rfind("]}", line.size() - (line.ends_with(',') ? 1 : 3));
      if (count > 0 && end != std::string::npos) count_of(line.substr(0, end + 2)) += count;
    }
  }

  // The file has been told of `counted` of these before, unless it has lost the report since.
  void add(const LoggedReport& logged, uint64_t count, uint64_t counted) {
    if (logged.is_suppressed) {
      suppressed_ += counted == 0 ? 1 : 0;
      return;
    }
    uint64_t& total = count_of(report_line(logged.report));
    total = std::max(total, counted) - counted + count;
  }

  std::string json() const {
    std::string reports;
    size_t errors = 0;
    for (const auto* entry : in_order_) {
      std::string line = entry->first;
      errors += line.starts_with(kStartOfError) ? 1 : 0;
      line.insert(line.find(kBeforeCount) + kBeforeCount.size(), std::to_string(entry->second));
      reports += (reports.empty() ? "\n" : ",\n") + line;
    }
    return text(R"({}{}, "warnings": {}{}{}, "reports": [{}]}}{})", kBeforeErrors,
                std::max<size_t>(errors, had_errors_ ? 1 : 0), in_order_.size() - errors,
                kBeforeSuppressed, suppressed_, reports, "\n");
  }

 private:
  uint64_t& count_of(std::string line) {
    const auto [entry, is_new] = counts_.try_emplace(std::move(line));
    if (is_new) in_order_.push_back(&*entry);
    return entry->second;
  }

  std::unordered_map<std::string, uint64_t> counts_;
  std::vector<const std::pair<const std::string, uint64_t>*> in_order_;
  uint64_t suppressed_ = 0;
  bool had_errors_ = false;  // Perhaps only that of a write which failed, with no room to say more.
};

// A file that is not there counts as empty.
bool read_whole_file(const std::string& path, std::string& contents) {
  const Descriptor file(path, O_RDONLY);
  if (!file) return errno == ENOENT;
  contents.resize(file.size());
  return pread(file.number(), contents.data(), contents.size(), 0) == std::ssize(contents);
}

// Changing one digit needs no room, and the run's other processes will keep it.
void withdraw_all_clear(const std::string& path) {
  const int cause = errno;
  const Descriptor file(path, O_RDWR);
  std::string start(kBeforeErrors.size() + 1, '\0');
  const bool is_whole = pread(file.number(), start.data(), start.size(), 0) == std::ssize(start) &&
                        start.starts_with(kBeforeErrors);
  if (!is_whole || (start.back() == '0' && !file.write("1", kBeforeErrors.size()))) {
    unlink(path.c_str());
  }
  errno = cause;
}

}  // namespace

bool ReportFile::is_started() const { return process_ == getpid() && !path_.is_stream; }

bool ReportFile::write(std::span<const LoggedReport* const> own, bool is_last) {
  const bool is_new_process = process_ != getpid();
  const bool is_forked = std::exchange(process_, getpid()) != 0 && is_new_process;
  if (is_new_process && (!is_forked || pattern_.names_process())) {
    path_ = pattern_.for_this_process();
  } else if (is_forked && own.empty()) {
    return true;
  }
  if (!path_.is_stream) return add_to_file(own);
  if (!is_last) return true;
  ReportList list("");
  for (const LoggedReport* logged : own) list.add(*logged, logged->count, 0);
  return write_output(path_, list.json());
}

bool ReportFile::add_to_file(std::span<const LoggedReport* const> own) {
  if (!join_report(path_.file)) return false;
  LockedDraft draft(path_.file);
  if (std::string contents; read_whole_file(path_.file, contents)) {
    ReportList list(contents);
    std::map<const LoggedReport*, uint64_t> counts;
    for (const LoggedReport* logged : own) {
      list.add(*logged, counts[logged] = logged->count, counts_in_file_[logged]);
    }
    if (draft.publish(list.json())) {
      counts_in_file_ = std::move(counts);
      return true;
    }
  }
  withdraw_all_clear(path_.file);
  return false;
}

}  // namespace foothill::check
