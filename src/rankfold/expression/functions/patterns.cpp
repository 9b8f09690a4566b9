// LIKE and regular expressions, by RE2. A LIKE that is only text between % signs needs no
// automaton.

#include <re2/re2.h>

#include "rankfold/base/public/strings.h"
#include "rankfold/expression/functions/kernels.h"
#include "rankfold/expression/functions/recent_results.h"
#include "rankfold/expression/functions/row_wise.h"

namespace rankfold::detail {
namespace {

// Compiles a pattern again only when it differs from the last.
class CompiledPattern {
 public:
  explicit CompiledPattern(std::string_view flags) {
    options_.set_log_errors(false);
    for (const char flag : flags) {
      if (flag == 'i' || flag == 'c')
        options_.set_case_sensitive(flag == 'c');
      else if (flag == 'l')
        options_.set_literal(true);
      else if (std::string_view("smnp").find(flag) != npos)
        options_.set_dot_nl(flag == 's');
      else if (flag != 'g')
        throw UsageError(excerpt({&flag, 1}) + " is no flag; there are i, s, l and g");
    }
  }
  // A constant one is checked at once.
  explicit CompiledPattern(const Expr& call) : CompiledPattern(call.arguments.back().text()) {
    if (!call.arguments[1].is_constant()) return;
    try {
      of(call.arguments[1].text());
    } catch (const BadRecord& bad) {
      throw UsageError(bad.what());
    }
  }

  const RE2& of(std::string_view pattern) {
    if (!compiled_ || compiled_->pattern() != pattern)
      compiled_ = std::make_shared<RE2>(std::string(pattern), options_);
    if (!compiled_->ok())
      throw BadRecord("RE2 cannot read this expression: " + excerpt(compiled_->error()));
    return *compiled_;
  }

 private:
  RE2::Options options_;
  std::shared_ptr<RE2> compiled_;
};

re2::StringPiece piece_of(std::string_view text) { return {text.data(), text.size()}; }

std::string expression_for_like(std::string_view pattern, std::string_view escape) {
  std::string expression;
  for (std::size_t at = 0; at < pattern.size(); ++at) {
    const bool is_escaped = pattern.substr(at, 1) == escape;
    if (is_escaped && ++at == pattern.size())
      throw BadRecord("a pattern for LIKE ends in its escape");
    const char c = pattern[at];
    expression +=
        is_escaped || (c != '%' && c != '_') ? RE2::QuoteMeta({&c, 1}) : (c == '%' ? ".*" : ".");
  }
  return expression;
}

bool has_pieces(std::string_view text, std::span<const std::string_view> pieces) {
  if (pieces.size() == 1) return text == pieces[0];
  if (!pieces[0].empty() && !text.starts_with(pieces[0])) return false;
  text.remove_prefix(pieces[0].size());
  for (const std::string_view piece : pieces.subspan(1, pieces.size() - 2)) {
    const std::size_t at = find_text(text, piece);
    if (at == npos) return false;
    text.remove_prefix(at + piece.size());
  }
  return text.ends_with(pieces.back());
}

}  // namespace

// Its third argument is the escape, or ''.
Kernel like_kernel(const Expr& call) {
  const std::string_view escape = call.arguments[2].text();
  if (escape.size() > 1) throw UsageError("an escape is one ASCII character");
  if (const Expr& pattern = call.arguments[1];
      pattern.is_quoted() && escape.empty() && pattern.text().find('_') == npos) {
    std::vector<std::string_view> pieces = split(pattern.text(), "%");
    if (pieces.empty() || pattern.text().ends_with('%')) pieces.emplace_back("");
    return row_wise(
        [pieces](std::string_view text, std::string_view) { return has_pieces(text, pieces); });
  }
  return row_wise(
      [escape, compiled = CompiledPattern("s"), last = std::string(), expression = std::string()](
          std::string_view text, std::string_view pattern) mutable {
        if (pattern != last) expression = expression_for_like(pattern, escape), last = pattern;
        return RE2::FullMatch(piece_of(text), compiled.of(expression));
      });
}

Kernel regexp_matches_kernel(const Expr& call) {
  return row_wise(
      [compiled = CompiledPattern(call)](std::string_view text, std::string_view pattern) mutable {
        return RE2::PartialMatch(piece_of(text), compiled.of(pattern));
      });
}

Kernel regexp_extract_kernel(const Expr& call) {
  auto extract = [compiled = CompiledPattern(call)](Bytes& out, std::string_view text,
                                                    std::string_view pattern,
                                                    std::int64_t group) mutable {
    if (group < 0 || group > 9) throw BadRecord("regexp_extract takes a group from 0 to 9");
    std::array<re2::StringPiece, 10> groups;
    const re2::StringPiece& found = groups.at(static_cast<std::size_t>(group));
    const bool is_found =
        compiled.of(pattern).Match(piece_of(text), 0, text.size(), RE2::UNANCHORED, groups.data(),
                                   static_cast<int>(group) + 1);
    if (is_found && !found.empty()) out.append({found.data(), found.size()});
  };
  return memoized<std::string_view, std::int64_t>(call, std::move(extract));
}

Kernel regexp_replace_kernel(const Expr& call) {
  const bool is_global = call.arguments.back().text().find('g') != npos;
  auto replace = [is_global, compiled = CompiledPattern(call), changed = std::string()](
                     Bytes& out, std::string_view text, std::string_view pattern,
                     std::string_view replacement) mutable {
    changed = text;
    if (is_global)
      RE2::GlobalReplace(&changed, compiled.of(pattern), piece_of(replacement));
    else
      RE2::Replace(&changed, compiled.of(pattern), piece_of(replacement));
    out.append(changed);
  };
  return memoized<std::string_view, std::string_view>(call, std::move(replace));
}

}  // namespace rankfold::detail
