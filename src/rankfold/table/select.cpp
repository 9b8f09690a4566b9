
#include "rankfold/table/periods.h"
#include "rankfold/table/steps.h"
#include "rankfold/table/view.h"

namespace rankfold::detail {
namespace {

// The chosen columns are further fields of the table that it comes from.
class Selected final : public TableView {
 public:
  Selected(std::unique_ptr<OpenTable> from, Table::Fields chosen, std::size_t first_field)
      : TableView(std::move(from)), chosen_(std::move(chosen)), first_field_(first_field) {}

  Origin origin() override {
    Origin origin = from_->origin();
    origin.keeps_lines = false;
    return origin;
  }

  std::vector<std::string> names() override {
    std::vector<std::string> all;
    for (const std::string& field : chosen_) all.push_back(from_->name_of(field));
    return made_different(std::move(all));
  }
  std::string name_of(const std::string& field) override { return spelling_in_header(field); }

  RowPass pass(std::vector<Projection> projections) override {
    using Kind = ColumnChoice::Kind;
    for (Projection& projection : projections) {
      if (!projection.columns) {
        projection.names = names();
        projection.columns.emplace();
        for (std::size_t i = 0; i < chosen_.size(); ++i)
          projection.columns->push_back({Kind::column, i});
      }
      for (ColumnChoice& choice : *projection.columns) {
        if (choice.kind != Kind::column) continue;
        choice = {has_period({chosen_[choice.index]}) ? Kind::computed_field : Kind::field,
                  first_field_ + choice.index};
      }
    }
    return from_->pass(std::move(projections));
  }

 private:
  Table::Fields chosen_;
  std::size_t first_field_;
};

}  // namespace

SharedPlan plan_select(const SharedPlan& from, const Table::Fields& chosen) {
  return make_plan([from, chosen](std::vector<Field> fields) {
    std::vector<std::string> names;
    for (const std::string& field : chosen) names.push_back(split_period(field).name);
    for (Field& field : fields) field.name = chosen[column_for(names, field)];
    const std::size_t first = fields.size();
    std::ranges::move(fields_named(chosen, Field::Use::text, "--fields"),
                      std::back_inserter(fields));
    return std::make_unique<Selected>(open_table(*from, std::move(fields)), chosen, first);
  });
}

}  // namespace rankfold::detail
