#include "rankfold/table/periods.h"

#include <absl/time/civil_time.h>

#include <numeric>

#include "rankfold/table/decimal.h"
#include "rankfold/table/steps.h"
#include "rankfold/table/view.h"

namespace rankfold::detail {
namespace {

// Spells the start of a time's period. Neighbouring rows mostly have the same.
class PeriodCutter {
 public:
  explicit PeriodCutter(Period period) : period_(period) {}

  CellView cut(const Row& row, std::size_t field) {
    if (period_ == Period::none) return row.cell(field);
    if (is_missing(row.text(field))) return {CellType::missing, {}};
    const std::int64_t step =
        period_ == Period::minute ? 60 : (period_ == Period::hour ? 3600 : 86400);
    const std::int64_t seconds = row.time(field).seconds;
    const std::int64_t start = seconds - (seconds % step + step) % step;
    if (start != start_) spell(start_ = start);
    return {period_ <= Period::hour ? CellType::timestamp
                                    : (period_ <= Period::week ? CellType::date : CellType::text),
            text_};
  }

 private:
  void spell(std::int64_t start) {
    const absl::CivilDay day = absl::CivilDay(absl::CivilSecond(1970) + start);
    const absl::CivilDay monday = absl::PrevWeekday(day + 1, absl::Weekday::monday);
    text_ = show_time(period_ == Period::week ? start - 86400 * (day - monday) : start);
    constexpr std::array<std::size_t, 7> cut_off{0, 3, 3, 9, 9, 12, 15};
    text_.resize(text_.size() - cut_off.at(static_cast<std::size_t>(period_)));
  }

  Period period_;
  std::int64_t start_ = 1;  // no period starts there
  std::string text_;
};

class WithPeriods final : public TableView {
 public:
  WithPeriods(std::unique_ptr<OpenTable> from, std::vector<Period> periods)
      : TableView(std::move(from)), periods_(std::move(periods)) {}

  std::string name_of(const std::string& field) override {
    return from_->name_of(split_period(field).name);
  }

  RowPass pass(std::vector<Projection> projections) override {
    RowPass pass = from_->pass(std::move(projections));
    pass.run = [this, run = std::move(pass.run)](Listener& listener, VisitTableRow visit) {
      std::vector<PeriodCutter> cutters(periods_.begin(), periods_.end());
      std::vector<std::string_view> cells(cutters.size());
      std::vector<CellType> types(cutters.size());
      std::vector<std::size_t> columns(cutters.size());
      std::iota(columns.begin(), columns.end(), 0);
      run(listener, [&](const Row& row, RowSpeller& speller) {
        for (std::size_t i = 0; i < cells.size(); ++i)
          std::tie(types[i], cells[i]) = cutters[i].cut(row, i);
        visit(RowParts::with_fields(row, cells, types, columns), speller);
      });
    };
    return pass;
  }

 private:
  std::vector<Period> periods_;
};

}  // namespace

FieldAndPeriod split_period(std::string_view field) {
  constexpr std::array<std::string_view, 6> endings{":minute", ":hour",  ":day",
                                                    ":week",   ":month", ":year"};
  for (std::size_t i = 0; i < endings.size(); ++i) {
    if (field.size() > endings[i].size() && ascii_lower(field).ends_with(endings[i]))
      return {std::string(field.substr(0, field.size() - endings[i].size())),
              static_cast<Period>(i + 1)};
  }
  return {std::string(field)};
}

std::unique_ptr<OpenTable> open_table(const TablePlan& plan, std::vector<Field> fields) {
  std::vector<Period> periods;
  for (Field& field : fields) {
    const FieldAndPeriod parts = split_period(field.name);
    field.name = parts.name;
    if (parts.period != Period::none) field.use = Field::Use::time;
    periods.push_back(parts.period);
  }
  auto table = plan.open(std::move(fields));
  if (std::ranges::count(periods, Period::none) == std::ssize(periods)) return table;
  return std::make_unique<WithPeriods>(std::move(table), std::move(periods));
}

}  // namespace rankfold::detail
