#pragma once

#include "rankfold/formats/json/json_layout.h"
#include "rankfold/formats/json/json_scanner.h"
#include "rankfold/formats/table/source_batch.h"

namespace rankfold::detail {

// Throws an Error past the limit on a record's values.
void check_json_size(ShardReader& shard, std::string_view record);

// JSON's records, whose columns are members as they are written.
class JsonBatch final : public SourceBatch {
 public:
  JsonBatch(TableRequest& request, ShardReader& of_shard, const Layout& of_layout,
            VisitSourceBatch visit);

  // It lies in the shard's view, and is UTF-8. Throws a BadRecord.
  void add(std::string_view record);

  Schema columns_of_file() const override { return {}; }
  std::string_view line(std::size_t row) const override { return records_[row]; }
  std::vector<std::string> take_new_names() override {
    return std::exchange(picker_.new_names, {});
  }
  std::string id_of(std::size_t row) override;
  bool has_arrays() const override { return has_arrays_; }

 private:
  // Where one column is looked for.
  struct MemberSearch {
    struct PathStart {
      std::size_t place;  // among the picked members
      std::string rest;   // of the path
    };
    std::vector<PathStart> starts = {};
    std::vector<std::string> loose_paths =
        {};                         // tried in any letter case, if none of those is there
    std::size_t loose_number = 0;   // and then the member at that place, from 1
    std::size_t field = no_column;  // whose findings it counts in
    bool minds_case = false;        // it must not be found both ways
  };

  std::size_t add_search(const Field& field, std::size_t slot, const std::string& path);
  void add_starts(MemberSearch& search, std::string_view path);
  static std::optional<std::string_view> find_loosely(const MemberSearch& search,
                                                      std::string_view record);
  ColumnPtr read_column(std::size_t column) override;
  void forget_rows() override;
  void before_visit() override;

  const JsonLayout& json_ = layout.of<JsonLayout>();
  MemberPicker picker_;
  std::vector<MemberSearch> searches_;
  std::vector<std::string_view> records_;
  std::vector<std::string_view> values_;  // the picked members, a row after another
  bool has_arrays_ = false;
};

}  // namespace rankfold::detail
