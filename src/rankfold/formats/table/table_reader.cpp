#include "rankfold/formats/table/table_reader.h"

namespace rankfold::detail {

TableReader::TableReader(TableRequest given) : request(std::move(given)) {
  using Kind = TableFormat::Kind;
  request.found.records_with.resize(request.fields.size());
  const Kind kind = request.format.kind;
  const bool is_open = kind == Kind::recognized && request.format.separator == 0;
  if (is_open || kind == Kind::jsonl) add(json_lines_format(request));
  if (is_open || kind == Kind::access) add(access_log_format(request));
  if (kind != Kind::jsonl && kind != Kind::access) add(delimited_format(request));
}

}  // namespace rankfold::detail
