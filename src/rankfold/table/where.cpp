
#include "rankfold/table/condition.h"
#include "rankfold/table/steps.h"
#include "rankfold/table/view.h"

namespace rankfold::detail {
namespace {

class Filtered final : public TableView {
 public:
  Filtered(std::unique_ptr<OpenTable> from, Condition condition, std::size_t first_field)
      : TableView(std::move(from)), condition_(std::move(condition)), first_field_(first_field) {}

  RowPass pass(std::vector<Projection> projections) override {
    RowPass pass = from_->pass(std::move(projections));
    pass.run = [this, run = std::move(pass.run)](Listener& listener, VisitTableRow visit) {
      run(listener, [&](const Row& row, RowSpeller& speller) {
        if (condition_.holds(row, first_field_)) visit(row, speller);
      });
    };
    return pass;
  }

 private:
  Condition condition_;
  std::size_t first_field_;
};

}  // namespace

SharedPlan plan_where(const SharedPlan& from, Condition condition) {
  return make_plan([from, condition = std::move(condition)](std::vector<Field> fields) {
    const std::size_t first = fields.size();
    fields.insert(fields.end(), condition.fields().begin(), condition.fields().end());
    return std::make_unique<Filtered>(open_table(*from, std::move(fields)), condition, first);
  });
}

}  // namespace rankfold::detail
