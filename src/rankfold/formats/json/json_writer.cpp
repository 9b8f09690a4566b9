#include "rankfold/formats/json/json_writer.h"

#include <fmt/format.h>

#include "rankfold/base/public/error.h"
#include "rankfold/columns/text/value_text.h"
#include "rankfold/text/unicode.h"

namespace rankfold::detail {

void check_is_utf8(std::string_view text, std::string_view format, const std::string& output) {
  if (find_first(text, [](SixteenBytes c) { return c > 127; }) == text.size() || is_utf8(text))
    return;
  throw Error(fmt::format(
      "{} in {} cannot hold {}, which is not UTF-8; name the input's encoding with --encoding",
      format, output, excerpt(text)));
}

void append_typed_cell(Bytes& out, std::string_view cell, const CellParser& parser,
                       const std::string& output) {
  const char mark = parser.decimal_mark() == '.' ? '.' : '\0';
  if (PlainNumber plain; parse_plain(cell, mark, plain) && !is_padded(cell, plain))
    return out.append(cell);
  if (const auto truth = parse_boolean(cell)) return out.append(*truth ? "true" : "false");
  const NumberReading number = parser.read_number(cell);
  if (number.problem == Problem::missing) return out.append("null");
  if (number.problem != Problem::none) return append_checked_string(out, cell, output);
  number.value.is_finite() ? append_decimal(out, number.value)
                           : out.append(json_for_non_finite(number.value.to_double()));
}

// No string holds a line's end as it is.
void append_on_one_line(Bytes& out, std::string_view json) {
  const auto ends_line = [](SixteenBytes c) { return (c == '\n') | (c == '\r'); };
  for (std::size_t end = 0; (end = find_first(json, ends_line)) < json.size();
       json = trim(json.substr(end)))
    out.append(json.substr(0, end));
  out.append(json);
}

}  // namespace rankfold::detail
