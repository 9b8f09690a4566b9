#pragma once

#include <deque>

#include "rankfold/table/heading.h"
#include "rankfold/table/line.h"

namespace rankfold::detail {

// Spells the rows of a table's files, each cell as it was read wherever the form allows.
class FileSpeller final : public RowSpeller {
 public:
  // Where the first file is not delimited, its columns are the fields from `first_of_all` on.
  FileSpeller(const Heading& heading, const std::vector<Field>& fields, std::size_t first_of_all,
              const std::vector<Projection>& projections);

  // Throws if whole rows are needed, and this file has other columns than the first.
  void start_piece(const PieceOfTable& table);
  void start_row(const Row& row) { row_ = &row; }
  std::string_view spell(std::size_t projection, const Row& row) override;

  bool checks_json_names = false;  // the heading has those of the first records only

 private:
  struct Target {
    explicit Target(const Projection& projection, const std::vector<std::string>& all_names);

    LineBuilder builder;
    bool is_whole;
    std::vector<ColumnChoice> columns;
    bool has_all_in_order = true;
    bool keeps_cells = false;  // of this piece, as they were read
  };

  void match_columns(const PieceOfTable& table);
  [[noreturn]] void refuse_file(const PieceOfTable& table, const std::string& difference) const;
  void add_delimited(Target& target, const Row& outer);
  void add_fields(Target& target, const Row& outer);
  std::string_view as_read();
  std::string_view on_one_line(std::string_view json);

  const Heading& heading_;
  const std::vector<Field>& fields_;
  std::size_t first_of_all_;
  std::deque<Target> targets_;
  bool needs_columns_ = false;

  PieceOfTable::Kind kind_ = PieceOfTable::Kind::delimited;
  Dialect dialect_;
  const JsonRecord* record_ = nullptr;
  std::vector<std::size_t> columns_of_fields_;
  std::vector<std::size_t> own_columns_;  // for each of the heading's
  bool is_in_order_ = true;

  const Row* row_ = nullptr;
  std::vector<std::string_view> written_;
  std::string joined_;
};

}  // namespace rankfold::detail
