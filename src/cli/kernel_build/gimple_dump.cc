#include "cli/kernel_build/gimple_dump.h"

#include <algorithm>
#include <charconv>
#include <string>

#include "cli/rewriter/tokens.h"

namespace foothill::cli {
namespace {

constexpr size_t kNowhere = std::string_view::npos;

// Removes the text up to the first `mark`, and the mark.
std::string_view take_until(std::string_view& rest, std::string_view mark) {
  const std::string_view taken = rest.substr(0, rest.find(mark));
  rest.remove_prefix(std::min(rest.size(), taken.size() + mark.size()));
  return taken;
}

// Removes "[file:line:column] ", of which there may be several, and returns the first.
std::string_view take_places(std::string_view& rest) {
  std::string_view first;
  while (rest.starts_with('[')) {
    const std::string_view place = take_until(rest, "] ").substr(1);
    if (first.empty()) first = place.substr(0, place.find(" discrim "));
  }
  return first;
}

void declare_variable(std::string_view declaration, GimpleFunction& function) {
  const size_t space = declaration.rfind(' ');
  if (space == kNowhere) return;
  std::string_view type = declaration.substr(0, space);
  if (type.starts_with("const ")) take_until(type, " ");
  const auto [known, is_new] = function.types.emplace(declaration.substr(space + 1), type);
  if (!is_new && known->second != type) known->second = {};
}

void declare_parameters(std::string_view signature, GimpleFunction& function) {
  std::string_view list = signature.substr(signature.rfind(" (") + 2);
  list = list.substr(0, list.rfind(')'));
  while (!list.empty()) declare_variable(take_until(list, ", "), function);
}

void add_statement(std::string_view rest, GimpleFunction& function) {
  std::string_view place = take_places(rest);
  const std::string_view column = place.substr(place.rfind(':') + 1);
  place = place.substr(0, place.rfind(':'));
  const size_t colon = place.rfind(':');
  if (colon == kNowhere || rest.starts_with('#')) return;
  GimpleStatement statement;
  statement.file = place.substr(0, colon);
  std::from_chars(place.data() + colon + 1, place.data() + place.size(), statement.line);
  std::from_chars(column.data(), column.data() + column.size(), statement.column);

  if (rest.find(" = ") < rest.find(" (")) statement.result = take_until(rest, " = ");
  take_places(rest);
  if (rest.starts_with('(')) {
    statement.cast_to = take_until(rest, ") ").substr(1);
    const std::string_view operand = take_until(rest, ";");
    statement.cast_from = function.type_of(operand);
    statement.cast_name = operand.starts_with('_') ? function.members[operand]
                                                   : operand.substr(0, operand.rfind('_'));
  } else if (rest.ends_with(';') && rest.find(' ') == kNowhere) {
    rest.remove_suffix(1);
    function.members[statement.result] = rest.substr(rest.find_last_of(".>") + 1);
  } else if (const std::string_view first = take_until(rest, " "); rest.starts_with('(')) {
    if (is_word(first) && first != "if" && first != "switch") statement.callee = first;
  }
  function.statements.push_back(statement);
}

}  // namespace

std::string_view GimpleFunction::type_of(std::string_view value) const {
  value = value.substr(0, value.find('('));
  auto found = types.find(value);
  if (found == types.end()) found = types.find(value.substr(0, value.rfind('_')));
  return found != types.end() ? found->second : std::string_view();
}

std::map<std::string_view, DumpedFunction> split_gimple(std::string_view dump) {
  constexpr std::string_view kHeading = ";; Function ";
  std::map<std::string_view, DumpedFunction> functions;
  take_until(dump, kHeading);
  while (!dump.empty()) {
    const std::string_view function = take_until(dump, kHeading);
    const std::string_view names = function.substr(0, function.find(", funcdef_no="));
    const size_t symbol = names.rfind(" (");
    if (symbol != kNowhere)
      functions[names.substr(symbol + 2)] = {names.substr(0, symbol), function};
  }
  return functions;
}

// A whole object's constructor or destructor (C1, D1) is an alias of a base's (C2, D2).
std::string_view defined_symbol(const std::map<std::string_view, DumpedFunction>& functions,
                                std::string_view symbol) {
  if (functions.contains(symbol)) return symbol;
  for (size_t i = 1; i < symbol.size(); ++i) {
    if (symbol[i] != '1' || (symbol[i - 1] != 'C' && symbol[i - 1] != 'D')) continue;
    const auto found = functions.find(std::string(symbol).replace(i, 1, "2"));
    if (found != functions.end()) return found->first;
  }
  return symbol;
}

GimpleFunction read_gimple(std::string_view function) {
  GimpleFunction read;
  const std::string_view head = take_until(function, "\n{\n");
  declare_parameters(head.substr(head.rfind('\n') + 1), read);
  bool is_in_body = false;
  while (!function.empty()) {
    std::string_view line = take_until(function, "\n");
    line.remove_prefix(std::min(line.size(), line.find_first_not_of(' ')));
    is_in_body = is_in_body || line.starts_with("<bb ");
    if (is_in_body) {
      add_statement(line, read);
    } else {
      declare_variable(take_until(line, ";"), read);
    }
  }
  return read;
}

}  // namespace foothill::cli
