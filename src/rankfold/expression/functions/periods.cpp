// Units of time, and the functions that cut times to their starts or count them.

#include "rankfold/expression/functions/periods.h"

#include <array>

#include "rankfold/base/public/strings.h"
#include "rankfold/columns/text/calendar.h"
#include "rankfold/expression/functions/kernels.h"
#include "rankfold/expression/functions/row_wise.h"

namespace rankfold::detail {
namespace {

constexpr std::array<std::pair<std::string_view, Style>, 7> periods{{{"minute", Style::to_minute},
                                                                     {"hour", Style::to_minute},
                                                                     {"day", Style::usual},
                                                                     {"week", Style::usual},
                                                                     {"month", Style::to_month},
                                                                     {"quarter", Style::usual},
                                                                     {"year", Style::to_year}}};

std::optional<Style> style_of_period(std::string_view name) {
  const auto* const found =
      std::ranges::find(periods, name, [](const auto& one) { return one.first; });
  return found == periods.end() ? std::nullopt : std::optional(found->second);
}

// Of date_trunc and date_diff by its name, and of time_bucket as an interval or a number of months.
TimeUnit unit_in(const Expr& width) {
  if (!width.is_constant() || width.is_null()) throw UsageError("the width must be a constant");
  TimeUnit unit{};
  if (width.is_quoted()) {
    const TimeUnit* const named = find_time_unit(width.text());
    if (named == nullptr || named->seconds.scale > 0)
      throw UsageError(excerpt(width.text()) +
                       " is none of second, minute, hour, day, week, month, quarter and year");
    return *named;
  }
  const Int128 count = width.value->decimal_at(0).at_scale(0).value_or(0);
  if (count <= 0 || count > most_seconds / 1000)
    throw UsageError("the width must be some whole seconds or months");
  if (width.spec.type.id == TypeId::integer)
    unit.months = static_cast<std::int64_t>(count);
  else
    unit.seconds = {count};
  return unit;
}

std::int64_t months_since_2000(std::int64_t day) {
  const CalendarDate date = date_of(day);
  return 12 * (date.year - 2000) + date.month - 1;
}

// The calendar is asked once for each day of some years.
class MonthStarts {
 public:
  explicit MonthStarts(std::int64_t months) : months_(months) {}
  std::int64_t of(std::int64_t day) {
    auto& [known, start] = cache_[static_cast<std::size_t>(day) % days_known];
    if (known == day) [[likely]]
      return start;
    const std::int64_t month = divide_down(months_since_2000(known = day), months_) * months_;
    const std::int64_t years = divide_down<std::int64_t>(month, 12);
    return start = seconds_in_day *
                   days_of({2000 + years, static_cast<unsigned>(month - 12 * years + 1), 1});
  }

 private:
  static constexpr std::size_t days_known = 4096;
  std::int64_t months_;
  std::vector<std::pair<std::int64_t, std::int64_t>> cache_{days_known, {INT64_MIN, 0}};
};

}  // namespace

const TimeUnit* find_time_unit(std::string_view word) {
  static constexpr std::array<TimeUnit, 10> units{{{"second", {1}},
                                                   {"minute", {60}},
                                                   {"hour", {3600}},
                                                   {"day", {seconds_in_day}},
                                                   {"week", {Int128{7} * seconds_in_day}},
                                                   {"month", {}, 1},
                                                   {"quarter", {}, 3},
                                                   {"year", {}, 12},
                                                   {"millisecond", {1, 3}},
                                                   {"microsecond", {1, 6}}}};
  std::string name = ascii_lower(word);
  if (name == "ms" || name == "us") name = name == "ms" ? "milli" : "micro";
  if (name.size() > 1 && name.ends_with('s')) name.pop_back();
  const auto* const found = std::ranges::find_if(
      units, [&](const TimeUnit& unit) { return unit.name.starts_with(name); });
  return name.empty() || found == units.end() ? nullptr : found;
}

FieldAndPeriod split_period(const std::string& field) {
  const std::size_t colon = field.rfind(':');
  if (colon == npos || colon == 0) return {field};
  const std::string period = ascii_lower(field.substr(colon + 1));
  return style_of_period(period) ? FieldAndPeriod{field.substr(0, colon), period}
                                 : FieldAndPeriod{field};
}

std::string list_of_periods() {
  std::string list;
  for (const auto& period : periods)
    (list += list.empty() ? ":" : (&period == &periods.back() ? " or :" : ", :")) += period.first;
  return list;
}

Expr cut_to_period(Expr times, const std::string& period) {
  const Style style = style_of_period(period).value();
  ColumnSpec starts{
      .name = times.spec.name,
      .type = style == Style::to_minute ? Type{TypeId::timestamp, 0, 6} : Type{TypeId::date},
      .style = style,
      .is_written_as_text = style == Style::to_month || style == Style::to_year};
  return call("date_trunc", exprs_of(constant(period), std::move(times)), std::move(starts));
}

Kernel bucket_kernel(const Expr& call) {
  const TimeUnit unit = unit_in(call.arguments[0]);
  const bool is_duration = call.spec.type.family() == Family::duration;
  if (is_duration && (unit.months > 0 || unit.seconds.digits > seconds_in_day))
    throw UsageError("an interval can be cut to days at most");
  const auto step = static_cast<std::int64_t>(unit.seconds.digits);
  const auto cut_by = [](auto start_of) -> Kernel {
    return [cut = row_wise(std::move(start_of))](KernelArguments arguments, RowFaults& faults) {
      return cut(std::array{arguments[1]->size() < arguments[0]->size()
                                ? repeated(arguments[1], arguments[0]->size())
                                : arguments[1]},
                 faults);
    };
  };
  if (step == 0)
    return cut_by([starts = MonthStarts(unit.months)](std::int64_t time) mutable {
      return starts.of(divide_down(time, seconds_in_day));
    });
  if (is_duration)
    return cut_by([step](const Decimal& length) {
      const Int128 sign = length.digits < 0 ? -1 : 1;
      return static_cast<std::int64_t>(
          sign * (Decimal{sign * length.digits, length.scale}.floor_at_scale(0) / step * step));
    });
  // Division by a constant is many times as quick.
  if (step == 60)
    return cut_by([](std::int64_t time) { return divide_down<std::int64_t>(time, 60) * 60; });
  if (step == 3600)
    return cut_by([](std::int64_t time) { return divide_down<std::int64_t>(time, 3600) * 3600; });
  if (step == seconds_in_day)
    return cut_by(
        [](std::int64_t time) { return divide_down(time, seconds_in_day) * seconds_in_day; });
  return cut_by(
      [step, last = call.spec.type.id == TypeId::date ? seconds_in_day : 1](std::int64_t time) {
        constexpr std::int64_t monday = seconds_in_day * days_of({2000, 1, 3});
        const std::int64_t start = divide_down(time - monday, step) * step + monday;
        return last == 1 ? start : divide_down(start, seconds_in_day) * seconds_in_day;
      });
}

Kernel date_diff_kernel(const Expr& call) {
  const TimeUnit unit = unit_in(call.arguments[0]);
  return row_wise([unit, is_week = unit.name == "week"](std::string_view, std::int64_t from,
                                                        std::int64_t to) {
    const auto starts_until = [&](std::int64_t time) {
      return unit.months > 0
                 ? divide_down(months_since_2000(divide_down(time, seconds_in_day)), unit.months)
                 : divide_down(time, is_week ? seconds_in_day
                                             : static_cast<std::int64_t>(unit.seconds.digits));
    };
    return (starts_until(to) - starts_until(from)) / (is_week ? 7 : 1);
  });
}

}  // namespace rankfold::detail
