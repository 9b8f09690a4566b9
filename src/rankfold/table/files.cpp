
#include "rankfold/checkpoint/kept.h"
#include "rankfold/input/conclude.h"
#include "rankfold/input/read_format.h"
#include "rankfold/table/file_speller.h"
#include "rankfold/table/steps.h"

namespace rankfold::detail {
namespace {

class FileTable final : public OpenTable {
 public:
  FileTable(Engine& engine, Input& input, TableRequest request)
      : engine_(engine),
        input_(input),
        request_(std::move(request)),
        format_(request_.format),
        fields_(request_.fields) {}

  Origin origin() override { return heading().origin; }

  std::vector<std::string> names() override {
    if (origin().kind == PieceOfTable::Kind::json && !input_.facts().has_pipe && !has_all_names_)
      heading().names = all_json_names(engine_, input_, format_, some_fields().front());
    has_all_names_ = true;
    return heading().names;
  }

  std::uint64_t bytes_of_input() const override {
    return input_.facts().has_pipe ? std::uint64_t{1} << 50U : input_.facts().bytes;
  }

  RowPass pass(std::vector<Projection> projections) override {
    const std::size_t first_of_all = fields_.size();
    const bool has_columns = std::ranges::any_of(projections, needs_columns);
    if (!projections.empty()) heading();
    if (has_columns && origin().kind != PieceOfTable::Kind::delimited)
      std::ranges::move(fields_named(names(), Field::Use::text, "a whole row"),
                        std::back_inserter(fields_));
    reader_.emplace(TableRequest{format_, some_fields(), Shape::table, true, request_.numbers_lines,
                                 request_.joins_strings});
    const auto run = [this, first_of_all, has_columns, projections](Listener& listener,
                                                                    VisitTableRow visit) {
      const Kept findings(engine_, reader_->request.found, std::plus{});
      FileSpeller speller(heading_, fields_, first_of_all, projections);
      speller.checks_json_names = has_columns && input_.facts().has_pipe;
      reader_->request.on_piece = [&](const PieceOfTable& table) {
        request_.on_piece(table);
        if (!projections.empty()) speller.start_piece(table);
      };
      read_format(input_, *reader_, listener, [&](const Row& row) {
        speller.start_row(row);
        visit(row, speller);
      });
    };
    return {run, [this] { finish(); }, !input_.facts().has_pipe && engine_.journal == nullptr};
  }

 private:
  static bool needs_columns(const Projection& projection) {
    if (!projection.columns)
      return projection.form.text != Form::Text::lines || projection.form.has_cells;
    return std::ranges::count(*projection.columns, ColumnChoice::Kind::column,
                              &ColumnChoice::kind) > 0;
  }

  // A reader needs at least one.
  std::vector<Field> some_fields() const {
    if (fields_.empty()) return {Field{"1"}};
    return fields_;
  }

  Heading& heading() {
    if (!has_looked_) heading_ = look_at_heading(input_, format_, some_fields());
    has_looked_ = true;
    return heading_;
  }

  void finish() {
    if (!reader_) return;
    if (fields_.empty()) reader_->request.found.json_records = 0;  // so no field is missed
    conclude(input_, *reader_);
  }

  Engine& engine_;
  Input& input_;
  TableRequest request_;
  TableFormat format_;
  std::vector<Field> fields_;
  Heading heading_;
  bool has_looked_ = false;
  bool has_all_names_ = false;
  std::optional<TableReader> reader_;
};

}  // namespace

SharedPlan plan_files(Engine& engine, Input& input, const TableFormat& format) {
  return make_plan([&engine, &input, format](std::vector<Field> fields) {
    return open_files(engine, input, {format, std::move(fields)});
  });
}

std::unique_ptr<OpenTable> open_files(Engine& engine, Input& input, TableRequest request) {
  return std::make_unique<FileTable>(engine, input, std::move(request));
}

}  // namespace rankfold::detail
