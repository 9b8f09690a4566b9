// An access log as a table with fixed columns.

#include "rankfold/base/public/strings.h"
#include "rankfold/formats/lines.h"
#include "rankfold/formats/log/access_log.h"
#include "rankfold/formats/table/table_reader.h"

namespace rankfold::detail {
namespace {

class AccessLogBatch final : public CellBatch {
 public:
  AccessLogBatch(TableRequest& request, ShardReader& of_shard, const Layout& of_layout,
                 VisitSourceBatch visit)
      : CellBatch(TableKind::log, request, of_shard, of_layout, visit) {
    add_fields_of_layout();
    add_whole_rows({access_log_fields.begin(), access_log_fields.end()}, access_log_fields.size(),
                   false);
  }

  Schema columns_of_file() const override {
    Schema columns;
    for (const std::string_view name : access_log_fields)
      columns.push_back({.name = std::string(name), .storage = Storage::text});
    return columns;
  }
};

class AccessLogFormat final : public TableFileFormat {
 public:
  explicit AccessLogFormat(TableRequest& request) : request_(request) {}

  bool recognizes(const ShardReader& shard) const override {
    return most_lines(shard, [](std::string_view line) {
      AccessLogEntry entry;
      return parse_access_log(line, entry);
    });
  }

  RowSummary summarize(ShardReader& shard, const Layout& /*layout*/) const override {
    return summarize_lines(shard, request_.numbers_lines);
  }

  void detect(ShardReader& shard, Layout& layout) const override {
    if (request_.shape != Shape::table && !request_.fields[0].usual_name.empty())
      throw Error(shard.name() +
                  " is an access log; choose two fields, as with --source referer --target path");
    layout.locale.dash_is_null = true;
    find_fixed_columns(request_, shard, "an access log", access_log_fields, "time", layout);
  }

  void read(ShardReader& shard, const Layout& layout, RowState state,
            VisitSourceBatch visit) override {
    shard.format = "access";
    AccessLogBatch batch(request_, shard, layout, visit);
    if (!batch.start()) return;
    AccessLogEntry entry;
    const auto add = [&](std::string_view line) {
      if (trim(line).empty()) return void(++request_.found.empty_rows);
      if (!parse_access_log(line, entry))
        throw BadRecord("not a line of an access log: " + excerpt(line));
      batch.add(entry, line);
    };
    read_lines(shard, add, state.line);
    batch.finish();
  }

 private:
  TableRequest& request_;
};

}  // namespace

std::unique_ptr<TableFileFormat> access_log_format(TableRequest& request) {
  return std::make_unique<AccessLogFormat>(request);
}

}  // namespace rankfold::detail
