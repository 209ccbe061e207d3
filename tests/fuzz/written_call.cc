#include "fuzz/written_call.h"

#include <algorithm>
#include <sstream>

#include "ops/builtin.h"

namespace foothill::test {
namespace {

// The fuzzer has nothing to learn from the branches here, and tracing them would halve its speed.
#ifdef FOOTHILL_WITH_LIBFUZZER
#define NOT_TRACED __attribute__((no_sanitize("coverage")))
#else
#define NOT_TRACED
#endif

constexpr char kDigits[] = "0123456789abcdef";

NOT_TRACED void from_hex(const char* digits, char* bytes, size_t count) {
  for (size_t i = 0; i < 2 * count; ++i) {
    bytes[i / 2] = static_cast<char>(bytes[i / 2] * 16 + digits[i] % 16 + digits[i] / 64 * 9);
  }
}

NOT_TRACED void to_hex(const char* bytes, char* digits, size_t count) {
  for (size_t i = 0; i < 2 * count; ++i) digits[i] = kDigits[bytes[i / 2] >> (4 - i % 2 * 4) & 15];
}

}  // namespace

std::optional<WrittenCall> read_call(std::string_view input) {
  std::istringstream lines{std::string(input)};
  std::string line;
  std::getline(lines, line);
  WrittenCall call{find_builtin_operator(line.substr(0, line.find(' '))),
                   line.ends_with(" succeeds")};
  if (call.spec == nullptr) return std::nullopt;
  while (std::getline(lines, line)) {
    std::istringstream words(line);
    WrittenArgument argument;
    std::string name;
    std::string hex;
    words >> name >> argument.dtype >> argument.format >> argument.layout >> argument.shares >> hex;
    const auto parameter = std::ranges::find(call.spec->parameters, name, &Parameter::name);
    if (!words || parameter == call.spec->parameters.end()) continue;
    argument.parameter = &*parameter;
    argument.bytes.resize((hex.size() - 1) / 2);
    from_hex(hex.data() + 1, argument.bytes.data(), argument.bytes.size());
    for (int64_t number = 0; words >> number;) argument.numbers.push_back(number);
    call.arguments.push_back(std::move(argument));
  }
  return call;
}

std::string text_of(const WrittenCall& call) {
  std::ostringstream written;
  written << call.spec->name << '\n';
  for (const WrittenArgument& argument : call.arguments) {
    std::string hex(2 * argument.bytes.size(), '0');
    to_hex(argument.bytes.data(), hex.data(), argument.bytes.size());
    written << argument.parameter->name << ' ' << argument.dtype << ' ' << argument.format << ' '
            << argument.layout << ' ' << argument.shares << " x" << hex;
    for (const int64_t number : argument.numbers) written << ' ' << number;
    written << '\n';
  }
  return written.str();
}

}  // namespace foothill::test
