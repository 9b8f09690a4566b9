// JSON as a Format: tells JSON Lines from an array or pretty-printed records, and reads either.

#include "rankfold/base/public/strings.h"
#include "rankfold/formats/json/json_batch.h"
#include "rankfold/formats/json/json_records.h"
#include "rankfold/formats/lines.h"
#include "rankfold/formats/table/table_reader.h"
#include "rankfold/text/public/words.h"
#include "rankfold/text/unicode.h"

namespace rankfold::detail {
namespace {

bool starts_object(std::string_view text) {
  return text.starts_with('{') &&
         (trim(text.substr(1)).starts_with('"') || trim(text.substr(1)).starts_with('}'));
}

bool starts_array_of_objects(std::string_view text) {
  return text.starts_with('[') &&
         (starts_object(trim(text.substr(1))) || trim(text.substr(1)) == "]");
}

// Such as [1, "a"], but not a log's [INFO].
bool is_flat_array(std::string_view line) {
  return line.size() > 2 && line.starts_with('[') && line.ends_with(']') &&
         (line[1] == '"' || line.find_first_not_of("0123456789[], .-") == npos) &&
         line.find(',') != npos;
}

bool has_record_on_each_line(const ShardReader& shard) {
  return most_lines(shard, [](std::string_view line) {
    // The lines inside a pretty-printed record are indented.
    return (starts_object(trim(line)) && trim(line).ends_with('}') && !line.starts_with("  ") &&
            line[0] != '\t') ||
           is_flat_array(trim(line));
  });
}

std::size_t count_spellings(std::string_view record, const std::string& name) {
  std::set<std::string> names;
  list_json_names(record, names);
  return static_cast<std::size_t>(std::ranges::count(
      names, fold_case(name), [](const std::string& one) { return fold_case(one); }));
}

class JsonFormat final : public TableFileFormat {
 public:
  explicit JsonFormat(TableRequest& request) : request_(request) {}

  bool recognizes(const ShardReader& shard) const override {
    return first_lines(shard, 1).empty() ||
           looks_like_json(shard);  // with nothing to read, no field is missing
  }

  void detect(ShardReader& shard, Layout& layout) const override {
    const std::string_view head = trim(shard.head());
    const auto lines = first_lines(shard, 2);
    if (starts_array_of_objects(head)) {
      layout.of<JsonLayout>().depth = 1;
    } else if (starts_object(head) && !has_record_on_each_line(shard) && lines.size() > 1 &&
               !lines[1].starts_with('{')) {
      layout.of<JsonLayout>().depth = 0;
    }
    layout.locale.marks = point_only;
    find_loose_fields(shard, layout);
  }

  RowSummary summarize(ShardReader& shard, const Layout& layout) const override {
    return layout.of<JsonLayout>().has_record_per_line()
               ? summarize_lines(shard, request_.numbers_lines)
               : summarize_json(shard);
  }

  std::size_t whole_records(ShardReader& shard, const Layout& layout, std::string_view text,
                            RowState& state) const override {
    const auto& json = layout.of<JsonLayout>();
    return json.has_record_per_line() ? Format::whole_records(shard, layout, text, state)
                                      : through_last_json_record(text, json.depth, state);
  }

  void read(ShardReader& shard, const Layout& layout, RowState state,
            VisitSourceBatch visit) override {
    const auto& json = layout.of<JsonLayout>();
    shard.format = json.has_record_per_line() ? "jsonl" : "json";
    JsonBatch batch(request_, shard, layout, visit);
    if (!batch.start()) return;
    if (!json.has_record_per_line()) {
      read_json_records(shard, json.depth, state, [&](std::string_view record) {
        require_utf8(record);
        batch.add(record);
      });
    } else if (skip_to_start(shard, Cut::lines)) {
      if (state.line > 1) shard.know_line(shard.offset(), state.line);
      for_each_block(shard, Cut::lines, [&](std::string_view block) { add_lines(block, batch); });
    }
    batch.finish();
  }

 private:
  void add_lines(std::string_view block, JsonBatch& batch) {
    const bool is_checked = is_utf8(block);
    for_each_line(block, [&](std::string_view line) {
      if (trim(line).empty()) return void(++request_.found.empty_rows);
      batch.shard.guard(line.data(), [&] {
        if (!is_checked) require_utf8(line);
        batch.add(line);
      });
    });
  }

  // A name that the first records have exactly is not matched in another letter case, or a record
  // without `t` would get the value of `T`. But if they have it in two cases, and never both at
  // once, those are one member.
  void find_loose_fields(const ShardReader& shard, Layout& layout) const {
    if (request_.fields.empty()) return;
    const TableReader exact({{.kind = TableFormat::Kind::jsonl}, request_.fields, request_.shape});
    Layout trial = layout;
    trial.table_format = 1;
    auto& json = layout.of<JsonLayout>();
    for (std::size_t field = 0; field < request_.fields.size(); ++field)
      json.loose_fields.insert(field);
    std::vector<std::string> records;
    std::set<std::size_t> varied;
    exact.sample_head(shard, trial, [&](SourceBatch& batch) {
      for (std::size_t field = 0; field < request_.fields.size(); ++field) {
        if (batch.findings().records_with[field] > 0) json.loose_fields.erase(field);
        if (!varied.contains(field) && has_other_spelling(batch, field)) varied.insert(field);
      }
      for (std::size_t row = 0; row < batch.rows(); ++row)
        records.emplace_back(trim(batch.line(row)));
      return true;
    });
    for (const std::size_t field : varied) {
      const auto has_both = [&](const std::string& record) {
        return count_spellings(record, request_.fields[field].name) > 1;
      };
      if (!json.loose_fields.contains(field) && std::ranges::none_of(records, has_both))
        json.fields_in_any_case.insert(field);
    }
  }

  bool has_other_spelling(SourceBatch& batch, std::size_t field) const {
    const ColumnPtr values = batch.read(field);
    const std::string& name = request_.fields[field].name;
    for (std::size_t row = 0; values->has_nulls() && row < batch.rows(); ++row) {
      const std::string_view record = trim(batch.line(row));
      if (values->is_null(row) && find_member(record, name, NameMatch::any_case) &&
          !find_member(record, name, NameMatch::exact))
        return true;
    }
    return false;
  }

  TableRequest& request_;
};

}  // namespace

bool looks_like_json(const ShardReader& shard) {
  const std::string_view head = trim(shard.head());
  return starts_object(head) || starts_array_of_objects(head) || has_record_on_each_line(shard);
}

std::unique_ptr<TableFileFormat> json_format(TableRequest& request) {
  return std::make_unique<JsonFormat>(request);
}

}  // namespace rankfold::detail
