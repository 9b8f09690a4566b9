#include "rankfold/output/public/csv.h"

#include "rankfold/base/public/strings.h"
#include "rankfold/formats/public/number.h"

namespace rankfold {
namespace {

bool looks_like_formula(std::string_view text) {
  if (text.starts_with('\t') || text.starts_with('\r')) return true;
  text = trim(text);
  return !text.empty() && std::string_view("=+-@").find(text[0]) != npos && !is_number(text);
}

}  // namespace

void append_csv_cell(Bytes& out, std::string_view text, bool raw) {
  // Some spreadsheets split at semicolons or tabs, which would start a new cell.
  const bool quoted = std::ranges::any_of(
      text, [](char c) { return c == ',' || c == '"' || c == ';' || c == '\t' || is_line_end(c); });
  if (quoted) out.push_back('"');
  if (!raw && looks_like_formula(text)) out.push_back('\'');
  if (!quoted) return out.append(text);
  for (const char c : text) {
    if (c == '"') out.push_back('"');
    out.push_back(c);
  }
  out.push_back('"');
}

}  // namespace rankfold
