#include "rankfold/formats/csv/csv_writer.h"

#include "rankfold/base/public/strings.h"
#include "rankfold/columns/text/json_text.h"
#include "rankfold/formats/csv/formula_mark.h"

namespace rankfold::detail {

void append_csv_cell(Bytes& out, std::string_view text, bool raw, bool quoted) {
  // Some spreadsheets split at semicolons or tabs, which would start a new cell.
  const auto needs_quotes = [](SixteenBytes c) {
    return (c == ',') | (c == '"') | (c == ';') | (c == '\t') | (c == '\r') | (c == '\n');
  };
  if (text.empty()) return;
  char* const to = out.room(text.size());
  const bool starts_with_digit = is_digit(text[0]);
  const bool starts_plainly = is_letter(text[0]) | starts_with_digit;
  if (!quoted && starts_plainly && text.back() > ' ' && copy_unless_any(to, text, needs_quotes))
    return out.end_at(to + text.size());
  quoted = quoted || is_space(text.front()) || is_space(text.back()) ||
           text.starts_with("\xef\xbb\xbf") ||  // or readers trim it
           find_first(text, needs_quotes) < text.size();
  if (quoted) out.push_back('"');
  if (!raw && needs_formula_mark(text)) out.push_back('\'');
  if (!quoted) return out.append(text);
  const auto is_quote = [](SixteenBytes c) { return c == '"'; };
  for (std::size_t quote = 0; (quote = find_first(text, is_quote)) < text.size();
       text.remove_prefix(quote + 1)) {
    out.append(text.substr(0, quote + 1));
    out.push_back('"');
  }
  out.append(text);
  out.push_back('"');
}

[[gnu::flatten]] void append_delimited_cell(Bytes& out, std::string_view text, Dialect dialect,
                                            bool raw) {
  if (!dialect.quoting) {
    char* const to = out.room(text.size());
    const bool is_plain = copy_unless_any(to, text, [](SixteenBytes c) { return c <= '\r'; });
    return is_plain ? out.end_at(to + text.size()) : append_tsv_cell(out, text);
  }
  if (dialect.separator == ',') return append_csv_cell(out, text, raw);
  const bool is_apart = text.find(dialect.separator) == npos;
  // Between semicolons, a decimal comma needs no quotes.
  if (dialect.separator == ';' && text.find(',') != npos &&
      text.find_first_not_of("0123456789,.-") == npos && is_number(text))
    return out.append(text);
  append_csv_cell(out, text, raw || dialect.separator != ';', !is_apart);
}

bool has_formula_mark(std::string_view lines) {
  for (std::size_t at = lines.find('\''); at != npos; at = lines.find('\'', at + 1)) {
    const std::size_t start = at - (at > 0 && lines[at - 1] == '"' ? 1 : 0);
    if (start > 0 && std::string_view(",;\n").find(lines[start - 1]) == npos) continue;
    if (needs_formula_mark(lines.substr(at, 64))) return true;
  }
  return false;
}

}  // namespace rankfold::detail
