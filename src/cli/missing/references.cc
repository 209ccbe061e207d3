#include "cli/missing/references.h"

#include <map>

#include "cli/missing/api_names.h"

namespace foothill::cli {
namespace {

// Those that may stand before "(", or that are spelt like a type or a qualifier of the device's.
bool is_keyword(std::string_view word) {
  return word.ends_with("_cast") ||
         is_one_of(word, {"alignas",       "alignof",       "asm",
                          "auto",          "bool",          "catch",
                          "char",          "char16_t",      "char32_t",
                          "char8_t",       "const",         "constexpr",
                          "decltype",      "double",        "explicit",
                          "float",         "for",           "if",
                          "int",           "long",          "noexcept",
                          "requires",      "short",         "signed",
                          "static_assert", "switch",        "typeid",
                          "typeof",        "unsigned",      "void",
                          "volatile",      "wchar_t",       "while",
                          "xor",           "__asm__",       "__attribute__",
                          "__inline__",    "__extension__", "__typeof__",
                          "__restrict__",  "__func__",      "__volatile__",
                          "__int128_t",    "__uint128_t"}) ||
         is_expression_keyword(word);
}

class ReferenceReader {
 public:
  ReferenceReader(const Code& code, const Statement& statement, bool is_kernel_file)
      : code_(code),
        statement_(statement),
        scopes_(statement.scopes),
        is_kernel_file_(is_kernel_file) {
    for (size_t i = statement.first; is_kernel_file && i < statement.end; ++i) {
      is_kernel_ |= is_kernel_qualifier(code[i]);
    }
    read_locals();
  }

  void read(FunctionRef<void(const Reference&, int)> add) const {
    for (size_t i = statement_.first; i < statement_.end; ++i) {
      if (code_[i] == "__attribute__" || (code_[i] == "[" && code_[i + 1] == "[")) {
        i = code_.next(i + 1) - 1;
      } else if (is_identifier(code_[i]) && !is_after_object_or_scope(i)) {
        if (std::optional<Reference> found = member_at(i)) add(*found, code_.line(i));
        if (std::optional<Reference> found = name_at(i)) add(*found, code_.line(i));
      }
    }
  }

 private:
  // Blocks are not told apart, so a name that is declared with two types has none.
  void read_locals() {
    // For each bracket that is open, its end, and whether a comma goes on to another declaration.
    std::vector<std::pair<size_t, bool>> levels = {{code_.size(), false}};
    for (size_t i = statement_.first; i < statement_.end; ++i) {
      if (i == levels.back().first) levels.pop_back();
      if (code_[i] == ";") levels.back().second = false;
      if (code_.partner(i) > i) levels.emplace_back(code_.partner(i), opens_list_of_names(i));
      if (!is_identifier(code_[i])) continue;
      std::optional<std::string_view> type = code_.declared_type(i);
      const size_t before = i - (code_[i - 1] == "*" ? 2 : 1);
      if (!type && levels.back().second && is_one_of(code_[before], {",", "{", "["}) &&
          !is_identifier(code_[i + 1]) && !is_one_of(code_[i + 1], {"<", ":", "*", "&"})) {
        type = "";
      }
      if (type) {
        levels.back().second = true;
        const auto [entry, is_new] = local_types_.emplace(code_[i], *type);
        if (!is_new && entry->second != *type) entry->second = "";
      }
      if (type || code_.is_macro_argument(i) || (code_[i + 1] == "=" && code_[i + 2] != "=") ||
          code_.is_wrapped_declarator(i)) {
        locals_.insert(code_[i]);
      }
      if (code_[i - 1] == "enum" && code_[i - 2] == "using") {
        scopes_.push_back(path_at(i).back());
      } else if (code_[i - 1] == "namespace") {
        qualifiers_.insert(path_at(i).back());
      } else if (code_.is_scope_mark(i + 1) && code_[i] != "std" && !is_api_namespace(code_[i])) {
        qualifiers_.emplace(code_[i]);
      }
      if (code_[i - 1] == "using" && code_.is_scope_mark(i + 1)) {
        locals_.insert(code_[i + 3 * (path_at(i).size() - 1)]);
      }
    }
  }

  // As in "auto& [a, b]" and "enum Mode {A, B}".
  bool opens_list_of_names(size_t i) const {
    if (code_[i] == "[") return code_[i - 1] == "auto" || code_[i - 1] == "&";
    size_t word = i - 1;
    while (code_[word] != "enum" && (is_identifier(code_[word]) || code_[word] == ":")) --word;
    return code_[i] == "{" && code_[word] == "enum";
  }

  bool is_after_object_or_scope(size_t i) const {
    if (code_[i - 1] == "template") --i;
    if (code_.is_scope_mark(i - 2)) {
      return is_one_of(code_[i - 3], {">", ")"})
                 ? !is_api_namespace(code_[i])
                 : is_identifier(code_[i - 3]) && !is_api_namespace(code_[i]);
    }
    return code_[i - 1] == "." || (code_[i - 1] == ">" && code_[i - 2] == "-");
  }

  std::vector<std::string> path_at(size_t i) const {
    std::vector<std::string> path = {std::string(code_[i])};
    for (; code_.is_scope_mark(i + 1) && is_identifier(code_[i + 3]) &&
           !is_one_of(code_[i + 3], {"template", "operator"});
         i += 3) {
      path.emplace_back(code_[i + 3]);
    }
    return path;
  }

  std::optional<Reference> name_at(size_t i) const {
    using enum Reference::Kind;
    const std::string_view word = code_[i];
    const bool is_scope = code_.is_scope_mark(i + 1);
    if (is_scope && is_api_namespace(word)) return Reference{kInScope, path_at(i)};
    // A variable may be named after its type.
    const bool is_local = locals_.contains(word) && code_[i + 1] != word;
    if (!is_kernel_file_ || is_local || is_keyword(word) || spelling_of(word) != Spelling::kOther ||
        is_set_by_build(word)) {
      return std::nullopt;
    }
    const bool is_called =
        code_[i + 1] == "(" || (code_[i + 1] == "<" && code_[code_.next(i + 1)] == "(");
    Reference::Kind kind = is_kernel_ ? kInKernel : kBesideKernel;
    if (word[0] == '_') {
      // The compiler has other such names of its own.
      if (!is_kernel_ || !word.ends_with("__") || (is_in_capitals(word) && code_[i + 1] != "{")) {
        return std::nullopt;
      }
    } else if (is_in_capitals(word)) {
      const bool is_template = code_[i + 1] == "<" && code_.partner(i + 1) != i + 1;
      if (!is_called && !is_template && !is_scope) kind = kConstant;
    } else if (word[0] >= 'a' && !is_scope && !word.ends_with("_t") && !(is_kernel_ && is_called)) {
      return std::nullopt;
    }
    return Reference{kind, path_at(i), scopes_, qualifiers_};
  }

  std::optional<Reference> member_at(size_t i) const {
    using enum Reference::Kind;
    if (code_[i + 1] != "." && (code_[i + 1] != "-" || code_[i + 2] != ">")) return std::nullopt;
    size_t place = i + (code_[i + 1] == "." ? 2 : 3);
    if (code_[place] == "template") ++place;
    const std::string member(code_[place]);
    if (!is_identifier(member) || member == "operator") return std::nullopt;
    if (const auto local = local_types_.find(code_[i]); local != local_types_.end()) {
      const std::string type(local->second);
      if (type.empty() || locals_.contains(type)) return std::nullopt;
      // Outside kernels, another library may have a type of the same name, such as Tensor.
      if (!is_kernel_ && spelling_of(type) == Spelling::kOther) return std::nullopt;
      return Reference{kInScope, {type, member}};
    }
    if (!is_kernel_ || locals_.contains(code_[i])) return std::nullopt;
    return Reference{kMember, {std::string(code_[i]), member}, scopes_};
  }

  const Code& code_;
  const Statement& statement_;
  std::set<std::string> qualifiers_;
  std::vector<std::string> scopes_;
  const bool is_kernel_file_;
  bool is_kernel_ = false;
  std::set<std::string_view> locals_;
  std::map<std::string_view, std::string_view> local_types_;
};

}  // namespace

bool is_kernel_code(const Code& code) {
  for (size_t i = 0; i < code.size(); ++i) {
    // CUDA has __global__ too.
    if (is_one_of(code[i], {"__aicore__", "__gm__", "GM_ADDR"}) ||
        (code[i] == "namespace" && code[i + 1] == "AscendC")) {
      return true;
    }
  }
  return false;
}

void add_references(const Code& code, const Statement& statement, bool is_kernel_file,
                    FunctionRef<void(const Reference&, int line)> add) {
  bool may_have_any = is_kernel_file;
  for (size_t i = statement.first; i < statement.end && !may_have_any; ++i) {
    may_have_any = is_identifier(code[i]) &&
                   (is_api_namespace(code[i]) || spelling_of(code[i]) != Spelling::kOther);
  }
  if (may_have_any) ReferenceReader(code, statement, is_kernel_file).read(add);
}

}  // namespace foothill::cli
