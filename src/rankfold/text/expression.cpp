// Regular expressions through RE2, behind a prefilter: a vectorized search for literals that any
// match needs skips most lines.

#include "rankfold/text/expression.h"

#include <re2/filtered_re2.h>
#include <re2/re2.h>

#include <numeric>

#include "rankfold/base/public/error.h"
#include "rankfold/text/found_lines.h"
#include "rankfold/text/public/words.h"
#include "rankfold/text/unicode.h"

namespace rankfold::detail {
namespace {

constexpr std::size_t most_literals = 12;

bool pattern_has(const std::string& pattern, const char* expression) {
  return RE2::PartialMatch(pattern, expression);
}

// RE2 tells which sets of a pattern's literals allow a match. Leaving out as many as allow none,
// the shortest first, leaves those of which a match needs one.
std::vector<std::string> needed_literals(const std::string& pattern, const RE2::Options& options) {
  re2::FilteredRE2 filter(2);
  int id = 0;
  std::vector<std::string> atoms;
  filter.Add(pattern, options, &id);
  filter.Compile(&atoms);
  const auto allow_a_match = [&](const std::vector<int>& present) {
    std::vector<int> possible;
    filter.AllPotentials(present, &possible);
    return !possible.empty();
  };
  if (atoms.size() > 200 || allow_a_match({})) return {};
  std::vector<int> order(atoms.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {}, [&](int number) {
    const std::string& atom = atoms[static_cast<std::size_t>(number)];
    return std::tuple<bool, std::size_t, std::string_view>(is_ascii(atom), atom.size(), atom);
  });
  std::vector<int> left_out;
  std::vector<std::string> needed;
  for (const int number : order) {
    left_out.push_back(number);
    if (!allow_a_match(left_out)) continue;
    left_out.pop_back();
    needed.push_back(atoms[static_cast<std::size_t>(number)]);
  }
  const std::string all = std::accumulate(needed.begin(), needed.end(), std::string());
  if (needed.size() > most_literals || !is_ascii(all) || std::ranges::any_of(all, is_line_end))
    return {};
  // RE2 gives them in lower case, which makes k of the Kelvin sign and s of the long s.
  if (!options.case_sensitive() || pattern_has(pattern, R"(\(\?\w*i|\\[x0-7pP]|[^\x00-\x7f])")) {
    if (all.find('k') != npos) needed.emplace_back("\u212a");
    if (all.find('s') != npos) needed.emplace_back("\u017f");
  }
  return needed;
}

}  // namespace

Expression::Expression(const std::string& pattern, bool any_case, bool whole_words)
    : whole_words_(whole_words),
      needs_unicode_(
          whole_words ||
          pattern_has(pattern, R"((^|[^\\])(\\\\)*\.|\[\^|\[:\^|\\[WSDpPx0-7]|[^\x00-\x7f])")),
      suits_blocks_(!pattern_has(pattern, R"(\\[AzC]|\(\?\w*-)")) {
  RE2::Options options(RE2::Quiet);
  options.set_case_sensitive(!any_case);
  options.set_never_nl(true);
  options.set_max_mem(16 << 20);
  if (const RE2 alone(pattern, options); !alone.ok())
    throw UsageError("RE2 cannot read the expression " + excerpt(pattern) + ": " + alone.error());
  const std::string apart = R"([^\pL\pM\pN_])";
  const auto compile = [&](const std::string& whole) {
    auto compiled = std::make_unique<RE2>("(?m)" + whole, options);
    if (compiled->ok()) return compiled;
    throw UsageError("RE2 cannot use the expression " + excerpt(pattern) + ": " +
                     excerpt(compiled->error()));
  };
  const std::string word = "(" + pattern + ")(?:" + apart + "|$)";
  compiled_ = compile(whole_words ? "(?:^|" + apart + ")" + word : pattern);
  if (whole_words) later_word_ = compile(apart + word);
  literals_ = needed_literals(pattern, options);
}

Expression::~Expression() = default;

void Expression::for_each_candidate(std::string_view text,
                                    FunctionRef<void(std::string_view)> visit) const {
  const auto before_literal = [this](std::string_view rest) {
    const std::size_t at = before_any_of(rest, literals_);
    return at < rest.size() ? at : npos;
  };
  const auto before_match = [this](std::string_view rest) {
    re2::StringPiece match;
    if (!compiled_->Match({rest.data(), rest.size()}, 0, rest.size(), RE2::UNANCHORED, &match, 1))
      return npos;
    return static_cast<std::size_t>(match.data() - rest.data());
  };
  if (text.empty())
    return text.data() == nullptr ? void() : visit(text);  // no line, or an empty one
  if (!literals_.empty()) return for_each_found_line(text, before_literal, visit);
  // RE2's lines end at a line feed alone.
  if (!suits_blocks_ || text.find('\r') != npos || (needs_unicode_ && !is_utf8(text)))
    return for_each_line(text, visit);
  for_each_found_line(text, before_match, visit);
}

// As in ripgrep, an empty match counts unless another has just ended there.
std::uint64_t Expression::count_in(std::string_view line, std::uint64_t most) const {
  if (needs_unicode_) require_utf8(line);
  const re2::StringPiece whole(line.empty() ? "" : line.data(), line.size());
  if (most == 1) return RE2::PartialMatch(whole, *compiled_) ? 1 : 0;
  const auto after_character = [&](std::size_t at) {
    std::string_view rest = line.substr(at);
    if (rest.empty()) return at + 1;
    take_first(rest);
    return line.size() - rest.size();
  };
  std::array<re2::StringPiece, 2> parts;
  const re2::StringPiece& match = parts[whole_words_ ? 1 : 0];
  std::uint64_t count = 0;
  std::size_t last_end = 0;
  for (std::size_t from = 0; from <= line.size() && count < most;) {
    const RE2& wanted = whole_words_ && count > 0 ? *later_word_ : *compiled_;
    if (!wanted.Match(whole, from, line.size(), RE2::UNANCHORED, parts.data(),
                      whole_words_ ? 2 : 1))
      break;
    const auto start = static_cast<std::size_t>(match.data() - whole.data());
    if (count > 0 && (start < last_end || (start == last_end && match.empty()))) {
      from = after_character(from);
      continue;
    }
    ++count;
    last_end = start + match.size();
    // The character before a whole word may be the last of this match.
    std::string_view before = line.substr(0, last_end);
    if (whole_words_ && !match.empty()) take_last(before);
    from = before.size();
  }
  return count;
}

}  // namespace rankfold::detail
