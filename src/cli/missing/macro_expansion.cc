#include "cli/missing/macro_expansion.h"

#include <algorithm>
#include <deque>
#include <string>
#include <utility>

#include "cli/missing/api_names.h"

namespace foothill::cli {
namespace {

// Macros can grow without bound. The first limit is on the tokens that one line handles.
constexpr size_t kMostTokensOfALine = size_t{1} << 20;
constexpr int kMostNestedArguments = 256;
constexpr size_t kLongestPastedName = 4096;

using Tokens = std::vector<Token>;

bool is_same_macro(const Macro& one, const Macro& other) {
  return one.takes_arguments == other.takes_arguments && one.parameters == other.parameters &&
         std::ranges::equal(one.body, other.body, {}, &Token::text, &Token::text);
}

bool is_paste_at(const Tokens& body, size_t i) {
  return i + 1 < body.size() && body[i].text == "#" && body[i + 1].text == "#";
}

}  // namespace

// One pass over some tokens, with one choice among each macro's definitions.
class MacroTable::Expansion {
 public:
  Expansion(const MacroTable& table, const ParsedSource& source, const SourceSet* unit,
            size_t choice)
      : table_(table), source_(source), unit_(unit), choice_(choice) {}

  // The result points into this object.
  Tokens expand(const Tokens& tokens, int depth = 0) {
    Tokens result;
    // In reverse. An empty token marks the end of a macro's replacement.
    Tokens pending(tokens.rbegin(), tokens.rend());
    while (!pending.empty()) {
      const Token token = pop(pending);
      if (token.text.empty()) continue;
      if (depth == 0 && active_.empty() && std::exchange(line_, token.line) != token.line)
        work_ = 0;
      const Macro* macro = line_too_large ? nullptr : definition_of(token);
      if (macro != nullptr && (work_ > kMostTokensOfALine || depth > kMostNestedArguments)) {
        line_too_large = line_;
        macro = nullptr;
      }
      std::vector<Tokens> arguments;
      if (macro == nullptr || (macro->takes_arguments && !take(*macro, pending, arguments))) {
        result.push_back(token);
        continue;
      }
      const Tokens replacement = substitute(*macro, arguments, token.line, depth);
      active_.push_back(macro->name);
      pending.push_back({{}, token.line});
      pending.insert(pending.end(), replacement.rbegin(), replacement.rend());
    }
    return result;
  }

  bool has_more_choices = false;
  std::optional<int> line_too_large;

 private:
  Token pop(Tokens& pending) {
    const Token token = pending.back();
    pending.pop_back();
    if (token.text.empty()) active_.pop_back();
    return token;
  }

  const Macro* definition_of(const Token& token) {
    const auto found = table_.macros_.find(token.text);
    if (found == table_.macros_.end() || std::ranges::count(active_, token.text) > 0) {
      return nullptr;
    }
    std::vector<const Macro*> own;
    const Definitions& definitions = found->second;
    if (const auto here = definitions.by_source.find(&source_);
        here != definitions.by_source.end()) {
      std::ranges::copy_if(here->second, std::back_inserter(own), [&](const Macro* macro) {
        return macro->first_line <= token.line && token.line <= macro->last_line;
      });
    }
    if (own.empty() && unit_ != nullptr) {
      for (const ParsedSource* source : definitions.sources) {
        if (!unit_->contains(source)) continue;
        std::ranges::copy(definitions.by_source.at(source), std::back_inserter(own));
      }
      if (own.empty()) return nullptr;
    }
    const std::vector<const Macro*>& choices = own.empty() ? definitions.different : own;
    if (choice_ + 1 < choices.size()) has_more_choices = true;
    return choices[std::min(choice_, choices.size() - 1)];
  }

  // Moves the arguments out of `pending`, if a list of them comes next.
  bool take(const Macro& macro, Tokens& pending, std::vector<Tokens>& arguments) {
    int brackets = 0;
    for (size_t i = pending.size(); i-- > 0;) {
      const std::string_view word = pending[i].text;
      if (word.empty()) continue;
      if (brackets == 0 && word != "(") return false;
      ++work_;
      if (word == ")" && --brackets == 0) {
        while (pending.size() > i) pop(pending);
        arguments.resize(macro.parameters.size());
        return true;
      }
      const bool is_in_rest = macro.is_variadic && arguments.size() == macro.parameters.size();
      if (word == "(" ? brackets++ == 0 : word == "," && brackets == 1 && !is_in_rest) {
        arguments.emplace_back();
      } else {
        arguments.back().push_back(pending[i]);
      }
    }
    return false;
  }

  Tokens substitute(const Macro& macro, const std::vector<Tokens>& arguments, int line, int depth) {
    const Tokens& body = macro.body;
    const auto argument_at = [&](size_t i) -> const Tokens* {
      if (i >= body.size()) return nullptr;
      const auto found = std::ranges::find(macro.parameters, body[i].text);
      return found != macro.parameters.end() ? &arguments[found - macro.parameters.begin()]
                                             : nullptr;
    };
    Tokens result;
    bool has_left_side = false;  // What comes before a ## is not empty.
    for (size_t i = 0; i < body.size(); ++i) {
      const bool is_pasted = is_paste_at(body, i) && i + 2 < body.size();
      if (is_pasted) i += 2;
      Tokens piece = {{body[i].text, line}};
      if (body[i].text == "#" && argument_at(i + 1) != nullptr) {
        piece[0].text = quoted(*argument_at(++i));
      } else if (const Tokens* argument = argument_at(i)) {
        piece = is_pasted || is_paste_at(body, i + 1) ? *argument : expand(*argument, depth + 1);
      }
      work_ += piece.size();
      const bool joins = is_pasted && has_left_side && !piece.empty() &&
                         is_word(result.back().text) && is_word(piece[0].text);
      if (joins) result.back().text = kept(std::string(result.back().text).append(piece[0].text));
      result.insert(result.end(), piece.begin() + (joins ? 1 : 0), piece.end());
      has_left_side = !piece.empty() || (is_pasted && has_left_side);
    }
    return result;
  }

  // A name or a header has no spaces, so an argument that needs them loses its spelling.
  std::string_view quoted(const Tokens& argument) {
    std::string literal = "\"";
    for (const Token& token : argument) literal += token.text;
    const bool is_spelt = std::ranges::adjacent_find(argument, [](const Token& a, const Token& b) {
                            return is_word(a.text) && is_word(b.text);
                          }) == argument.end();
    return is_spelt ? kept(literal + '"') : "\" \"";
  }

  std::string_view kept(const std::string& spelling) {
    return spellings_.emplace_back(spelling, 0, kLongestPastedName);
  }

  const MacroTable& table_;
  const ParsedSource& source_;
  const SourceSet* const unit_;
  const size_t choice_;
  std::vector<std::string_view> active_;  // The macros that are being replaced.
  std::deque<std::string> spellings_;
  int line_ = 0;
  size_t work_ = 0;
};

void MacroTable::add(const ParsedSource& source) {
  for (const Macro& macro : source.macros) {
    // A source may define these away for the host, but they show which functions are kernels.
    if (is_kernel_qualifier(macro.name)) continue;
    Definitions& definitions = macros_[macro.name];
    if (!definitions.by_source.contains(&source)) definitions.sources.push_back(&source);
    definitions.by_source[&source].push_back(&macro);
    if (std::ranges::none_of(definitions.different,
                             [&](const Macro* other) { return is_same_macro(macro, *other); })) {
      definitions.different.push_back(&macro);
    }
  }
}

std::optional<int> MacroTable::expand(const ParsedSource& source, const Tokens& tokens,
                                      FunctionRef<void(const Tokens&)> use,
                                      const SourceSet* unit) const {
  for (size_t choice = 0;; ++choice) {
    Expansion expansion(*this, source, unit, choice);
    use(expansion.expand(tokens));
    if (expansion.line_too_large || !expansion.has_more_choices) return expansion.line_too_large;
  }
}

}  // namespace foothill::cli
