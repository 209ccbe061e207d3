#include "cli/missing/outline.h"

#include <utility>

namespace foothill::cli {
namespace {

// Code that nests deeper is passed over, as a function's body is.
constexpr size_t kMostNestedScopes = 256;

class OutlineReader {
 public:
  OutlineReader(const Code& code, Outline& outline, FunctionRef<void(const Statement&)> visit)
      : code_(code), outline_(outline), visit_(visit) {}

  void read_block(size_t i, size_t end) {
    while (i < end) i = read_statement(i, end);
  }

 private:
  // The places of the tokens before a statement's "{" or ";". Attributes and a template's brackets
  // are left out, and other brackets are represented by the one that opens them.
  using Head = std::vector<size_t>;

  size_t read_statement(size_t first, size_t end) {
    Head head;
    size_t stop = first;
    for (; stop < end && !is_one_of(code_[stop], {"{", ";"}); stop = code_.next(stop)) {
      if (is_one_of(code_[stop], {"__attribute__", "alignas", "_Pragma", "__asm__"})) {
        if (code_[stop + 1] == "(") ++stop;
      } else if (is_one_of(code_[stop], {"public", "protected", "private"})) {
        if (code_.is_colon(stop + 1)) return stop + 2;
      } else if (code_[stop] == "<" ? code_.partner(stop) == stop
                                    : code_[stop] != "[" || code_[stop + 1] != "[") {
        head.push_back(stop);
      }
    }
    if (code_[stop] == "{" && scopes_.size() < kMostNestedScopes) {
      if (code_[stop - 2] == "extern" || has(head, {"namespace"}))
        return read_namespace(head, stop);
      if (is_head_of_type(head)) return read_type(first, head, stop, end);
    }
    Statement statement = {first, code_.next(stop), false, scopes_};
    statement.defines_function =
        code_[stop] == "{" && has(head, {"("}) && (has(head, {"operator"}) || !has(head, {"="}));
    // A list of variables, or of a constructor's initial values, goes on after a brace.
    while (statement.end < end && code_[statement.end - 1] == "}" &&
           is_one_of(code_[statement.end], {",", "{"})) {
      for (stop = statement.end; stop < end && !is_one_of(code_[stop], {"{", ";"});) {
        head.push_back(std::exchange(stop, code_.next(stop)));
      }
      statement.end = code_.next(stop);
    }
    statement.end = std::min(statement.end, end);
    if (has(head, {"using", "namespace"})) {
      read_using(head);
    } else {
      read_declarators(head, statement);
    }
    visit_(statement);
    return statement.end;
  }

  bool has(const Head& head, std::initializer_list<std::string_view> words) const {
    return std::ranges::any_of(head, [&](size_t i) { return is_one_of(code_[i], words); });
  }

  Head::const_iterator colon_in(const Head& head) const {
    return std::ranges::find_if(head, [&](size_t i) { return code_.is_colon(i); });
  }

  bool is_head_of_type(const Head& head) const {
    const Head start(head.begin(), colon_in(head));
    for (auto i = start.rbegin(); i != start.rend() && !is_one_of(code_[*i], {"(", "="}); ++i) {
      if (is_one_of(code_[*i], {"class", "struct", "union", "enum"})) return true;
    }
    return false;
  }

  // A brace that is never closed takes the rest of the code.
  size_t closer_of(size_t brace) const {
    return code_.partner(brace) == brace ? code_.size() : code_.partner(brace);
  }

  size_t read_namespace(const Head& head, size_t brace) {
    const std::vector<std::string> outer = scopes_;
    bool is_name = false;
    for (const size_t i : head) {
      if (is_name && is_identifier(code_[i])) {
        define(code_[i], ScopeKind::kNamespace);
        if (has(head, {"inline"})) outline_.links.emplace(scopes_.back(), code_[i]);
        scopes_.emplace_back(code_[i]);
      }
      is_name |= code_[i] == "namespace";
    }
    if (scopes_.size() == outer.size()) scopes_.push_back(outer.back());
    read_block(brace + 1, closer_of(brace));
    scopes_ = outer;
    return closer_of(brace) + 1;
  }

  size_t read_type(size_t first, const Head& head, size_t brace, size_t end) {
    const auto colon = colon_in(head);
    const size_t last = code_[colon[-1]] == "final" ? colon[-2] : colon[-1];
    const size_t after = closer_of(brace) + 1;
    const bool is_unnamed = is_one_of(code_[last], {"class", "struct", "union", "enum"});
    // Without a name of its own, it takes that of its typedef or variable.
    std::string name(code_[is_unnamed ? after : last]);
    if (!is_identifier(name)) name = scopes_.back();
    if (name != scopes_.back()) define(name, ScopeKind::kType);

    const std::string outer = scopes_.back();
    scopes_.push_back(name);
    if (has(head, {"enum"})) {
      for (size_t i = brace + 1; i + 1 < after; i = code_.next(i)) {
        if (!is_one_of(code_[i - 1], {"{", ","})) continue;
        declare(name, i);
        if (!has(head, {"class", "struct"})) declare(outer, i);
      }
      visit_({first, after - 1, false, scopes_});
    } else {
      for (size_t i = first; i < last; ++i) {
        if (code_.declared_type(i)) declare(name, i);  // A template's parameter.
      }
      for (auto base = colon; base != head.end(); ++base) {
        if (is_identifier(code_[*base]) && code_[*base] != "virtual" &&
            !code_.is_scope_mark(code_.next(*base + (code_[*base + 1] == "<" ? 1 : 0)))) {
          outline_.links.emplace(name, code_[*base]);
        }
      }
      visit_({first, brace, false, scopes_});
      read_block(brace + 1, after - 1);
    }
    scopes_.pop_back();

    size_t i = after;
    for (; i < end && !is_one_of(code_[i], {";", "=", "{"}); i = code_.next(i)) {
      declare(outer, i);
      if (has(head, {"typedef"}) && is_identifier(code_[i])) alias(code_[i], name);
    }
    return i;
  }

  // Also "namespace a = b".
  void read_using(const Head& head) {
    const auto equals = std::ranges::find(head, "=", [&](size_t i) { return code_[i]; });
    const std::string_view last = code_[head.back()];
    if (equals != head.end() && equals != head.begin()) {
      declare(scopes_.back(), equals[-1]);
      alias(code_[equals[-1]], last);
    } else if (has(head, {"namespace", "enum"})) {
      outline_.links.emplace(scopes_.back(), last);
    } else {
      for (const size_t i : head) {
        if (is_one_of(code_[i + 1], {",", ";"})) declare(scopes_.back(), i);
      }
    }
  }

  void read_declarators(const Head& head, Statement& statement) {
    const std::string& scope = scopes_.back();
    bool is_value = false;
    for (size_t k = 0; k < head.size(); ++k) {
      const size_t i = head[k];
      const std::string_view after = k + 1 < head.size() ? code_[head[k + 1]] : ";";
      if (code_[i] == "=" || code_[i] == ",") is_value = code_[i] == "=";
      if (statement.defines_function && code_.is_colon(i)) break;
      if (is_value) continue;
      if (code_[i] == "(") {
        if (code_.is_wrapped_declarator(i + 2)) declare(scope, i + 2);
        for (size_t j = i + 1; j < code_.partner(i); j = code_.next(j)) {
          if (code_.is_macro_argument(j)) declare(scope, j);
        }
      } else if (k + 1 < head.size() && code_.is_scope_mark(head[k + 1])) {
        statement.scopes.emplace_back(code_[i]);
      } else if (is_one_of(after, {"(", "[", "=", ",", ";", ":"}) && !code_.is_scope_mark(i - 2)) {
        const std::string_view type = code_.declared_type(i).value_or("");
        declare(scope, i, after == "(" ? "" : type);
        if (code_[head[0]] == "typedef") alias(code_[i], type);
      }
    }
  }

  void declare(const std::string& scope, size_t i, std::string_view type = "") {
    if (is_identifier(code_[i])) outline_.members.emplace(scope, code_[i], type);
  }

  void define(std::string_view name, ScopeKind kind) {
    outline_.members.emplace(scopes_.back(), name, "");
    outline_.scopes.emplace(name, kind);
  }

  void alias(std::string_view name, std::string_view target) {
    outline_.scopes.emplace(name, ScopeKind::kType);
    // No scope has this name, whereas "" is the global one.
    outline_.links.emplace(name, target.empty() ? "?" : target);
  }

  const Code& code_;
  Outline& outline_;
  FunctionRef<void(const Statement&)> visit_;
  std::vector<std::string> scopes_ = {""};
};

}  // namespace

void Outline::read(const Code& code, FunctionRef<void(const Statement&)> visit) {
  OutlineReader(code, *this, visit).read_block(0, code.size());
}

}  // namespace foothill::cli
