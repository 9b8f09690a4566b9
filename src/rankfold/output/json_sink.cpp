#include "rankfold/output/json_sink.h"

#include <fmt/format.h>

#include <cmath>

#include "rankfold/base/public/strings.h"
#include "rankfold/text/unicode.h"

namespace rankfold::detail {

void check_is_utf8(std::string_view text, std::string_view format, const std::string& output) {
  if (is_ascii(text) || is_utf8(text)) return;
  throw Error(fmt::format(
      "{} in {} cannot hold {}, which is not UTF-8; name the input's encoding with --encoding",
      format, output, excerpt(text)));
}

Bytes& JsonSink::start_value() {
  if (depth_ > 0 && !out_.view().ends_with('[')) out_.push_back(',');
  return out_;
}

void JsonSink::text(std::string_view cell) {
  check_is_utf8(cell, "JSON", output_name_);
  append_json_string(start_value(), cell);
}

void JsonSink::number(double cell) {
  std::isfinite(cell) ? append_number(start_value(), cell) : numeral(json_for_non_finite(cell));
}

void JsonSink::number(float cell) {
  std::isfinite(cell) ? append_number(start_value(), cell) : number(double{cell});
}

void JsonSink::typed(CellType type, std::string_view cell) {
  if (type == CellType::json && !cell.empty()) {
    check_is_utf8(cell, "JSON", output_name_);
    return numeral(cell);
  }
  const bool is_real = type == CellType::real || type == CellType::single;
  if (is_real && !cell.empty() && !is_digit(cell.back()))
    return number(parse_exactly<double>(cell).value_or(NAN));
  Sink::typed(type, cell);
}

void JsonSink::open_list() {
  start_value().push_back('[');
  ++depth_;
}

void JsonSink::close_list() {
  out_.push_back(']');
  --depth_;
}

}  // namespace rankfold::detail
