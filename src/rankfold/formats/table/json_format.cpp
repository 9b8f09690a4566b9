#include <numeric>

#include "rankfold/formats/table/json.h"
#include "rankfold/formats/table/row_feed.h"

namespace rankfold::detail {
namespace {

class JsonLinesFormat final : public Format<VisitFields> {
 public:
  explicit JsonLinesFormat(TableRequest& request) : request_(request) {}

  bool recognizes(const Piece& piece) const override {
    if (first_lines(piece, 1).empty()) return true;  // nothing to read, so no field is missing
    const auto is_object = [](std::string_view line) {
      return trim(line).starts_with("{\"") || trim(line).starts_with("{ \"") || trim(line) == "{}";
    };
    if (most_lines(piece, is_object)) return true;
    const std::string_view head = trim(piece.head());
    if (head.starts_with('[') && trim(head.substr(1)).starts_with('{'))
      throw Error(piece.name() +
                  " is one JSON array, not JSON Lines; convert it, as with jq -c '.[]'");
    return head.starts_with('{') && trim(head.substr(1)).starts_with('"');
  }

  RowSummary summarize(Piece& piece) const override {
    return summarize_lines(piece, request_.numbers_lines);
  }

  void read(Piece& piece, RowState state, VisitFields visit) override {
    piece.format = "jsonl";
    TableFormat format = request_.format;
    if (format.decimal == DecimalMark::any) format.decimal = DecimalMark::point;
    JsonRecord record(piece);
    std::vector<std::string> texts(request_.fields.size());
    std::vector<std::string_view> cells(request_.fields.size());
    std::vector<std::size_t> columns(request_.fields.size());
    std::iota(columns.begin(), columns.end(), 0);
    const auto parse = [&](std::string_view line) {
      record.parse(line);
      if (++request_.found.json_records <= 20)
        std::ranges::move(record.field_names(), std::inserter(request_.found.json_names,
                                                              request_.found.json_names.end()));
      for (std::size_t i = 0; i < request_.fields.size(); ++i) {
        const bool has_usual = !request_.fields[i].usual_name.empty() &&
                               record.field(request_.fields[i].usual_name, texts[i]);
        request_.found.records_with[i] +=
            has_usual || record.field(request_.fields[i].name, texts[i]) ? 1U : 0U;
        cells[i] = texts[i];
      }
    };
    RowFeed(request_, format, piece, columns, visit).give_lines(state, cells, parse);
  }

 private:
  TableRequest& request_;
};

}  // namespace

std::unique_ptr<Format<VisitFields>> json_lines_format(TableRequest& request) {
  return std::make_unique<JsonLinesFormat>(request);
}

}  // namespace rankfold::detail
