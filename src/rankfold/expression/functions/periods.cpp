// date_trunc: cuts times to the start of a minute, an hour and so on up to a year.

#include "rankfold/expression/functions/periods.h"

#include <algorithm>

#include "rankfold/base/public/strings.h"
#include "rankfold/columns/text/calendar.h"
#include "rankfold/expression/functions/functions.h"

namespace rankfold::detail {
namespace {

struct Period {
  std::string_view name;
  std::int64_t seconds;  // or else
  unsigned months;
  Style style;
};

constexpr std::array<Period, 7> periods{{{"minute", 60, 0, Style::to_minute},
                                         {"hour", 3600, 0, Style::to_minute},
                                         {"day", seconds_in_day, 0, Style::usual},
                                         {"week", 7 * seconds_in_day, 0, Style::usual},
                                         {"month", 0, 1, Style::to_month},
                                         {"quarter", 0, 3, Style::usual},
                                         {"year", 0, 12, Style::to_year}}};

const Period* find_period(std::string_view name) {
  const auto* const found = std::ranges::find(periods, name, &Period::name);
  return found == periods.end() ? nullptr : found;
}

// Division by a constant is many times as quick.
template <std::int64_t Unit>
void divide_all(std::span<const std::int64_t> from, std::span<std::int64_t> to) {
  std::ranges::transform(from, to.begin(),
                         [](std::int64_t value) { return divide_down(value, Unit); });
}

void floor_to_seconds(const Column& times, std::span<std::int64_t> seconds) {
  const std::int32_t scale = times.physical == Physical::int64 ? times.scale : -1;
  if (scale == 0) return divide_all<1>(times.integers(), seconds);
  if (scale == 3) return divide_all<1'000>(times.integers(), seconds);
  if (scale == 6) return divide_all<1'000'000>(times.integers(), seconds);
  if (scale == 9) return divide_all<1'000'000'000>(times.integers(), seconds);
  for (std::size_t row = 0; row < seconds.size(); ++row)
    seconds[row] = static_cast<std::int64_t>(times.decimal_at(row).floor_at_scale(0));
}

template <std::int64_t Step = 60>
void floor_to_step(std::span<std::int64_t> times, std::int64_t step) {
  constexpr std::int64_t first_monday = 4 * seconds_in_day;
  if constexpr (Step < 7 * seconds_in_day) {
    if (step > Step)
      return floor_to_step<Step*(Step == 60 ? 60 : (Step == 3600 ? 24 : 7))>(times, step);
  }
  for (std::int64_t& time : times)
    time = divide_down(time - first_monday, Step) * Step + first_monday;
}

// The calendar is asked once for each day of some years.
class MonthStarts {
 public:
  explicit MonthStarts(unsigned months) : months_(months) {}

  std::int64_t of(std::int64_t day) {
    auto& [known, start] = cache_[static_cast<std::size_t>(day) % days_known];
    if (known == day) [[likely]]
      return start;
    const CalendarDate date = date_of(known = day);
    return start =
               seconds_in_day * days_of({date.year, (date.month - 1) / months_ * months_ + 1, 1});
  }

 private:
  static constexpr std::size_t days_known = 4096;

  unsigned months_;
  std::vector<std::pair<std::int64_t, std::int64_t>> cache_{days_known, {INT64_MIN, 0}};
};

}  // namespace

FieldAndPeriod split_period(const std::string& field) {
  const std::size_t colon = field.rfind(':');
  if (colon == npos || colon == 0) return {field};
  const std::string period = ascii_lower(field.substr(colon + 1));
  return find_period(period) != nullptr ? FieldAndPeriod{field.substr(0, colon), period}
                                        : FieldAndPeriod{field};
}

std::string list_of_periods() {
  std::string list;
  for (const Period& period : periods)
    (list += list.empty() ? ":" : (&period == &periods.back() ? " or :" : ", :")) += period.name;
  return list;
}

Expr cut_to_period(Expr times, const std::string& period) {
  const Style style = find_period(period)->style;
  ColumnSpec starts{
      .name = times.spec.name,
      .type = style == Style::to_minute ? Type{TypeId::timestamp, 0, 6} : Type{TypeId::date},
      .style = style,
      .is_written_as_text = style == Style::to_month || style == Style::to_year};
  return call("date_trunc", {std::move(times), constant(period)}, std::move(starts));
}

Kernel date_trunc_kernel(const Expr& call) {
  const Period& period = *find_period(call.arguments[1].text());
  return [&period, starts = MonthStarts(period.months)](KernelArguments arguments,
                                                        RowFaults&) mutable {
    auto cut = std::make_shared<Column>(Physical::int64, arguments[0]->size());
    const std::span<std::int64_t> times = cut->values<std::int64_t>();
    floor_to_seconds(*arguments[0], times);
    if (period.seconds == 0) {
      for (std::int64_t& time : times) time = starts.of(divide_down(time, seconds_in_day));
    } else {
      floor_to_step(times, period.seconds);
    }
    cut->add_nulls_of(*arguments[0]);
    for (std::size_t row = 0; cut->has_nulls() && row < times.size(); ++row)
      times[row] *= cut->is_null(row) ? 0 : 1;
    return cut;
  };
}

}  // namespace rankfold::detail
