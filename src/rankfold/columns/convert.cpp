// Casts of whole columns between text and values. A tight loop takes the commonest formats, and any
// other cell sends its batch to the general parser.

#include "rankfold/columns/convert.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <ratio>

#include "rankfold/columns/text/json_text.h"
#include "rankfold/columns/text/value_text.h"

namespace rankfold::detail {
namespace {

// Plain numbers with differing fractions go to the scale of the finest. Nothing unless all are
// plain or null, and fit.
ColumnPtr parse_plain_numbers(const Column& cells, char mark) {
  const auto numbers = std::make_shared<Column>(Physical::int64, cells.size());
  numbers->add_nulls_of(cells);
  std::int64_t* const digits = numbers->values<std::int64_t>().data();
  const std::string_view* const texts = cells.texts().data();
  std::vector<std::uint8_t> scales(cells.size());
  std::uint32_t finest = 0;
  std::uint32_t whole_digits = 0;
  for (std::size_t row = 0; row < scales.size(); ++row) {
    PlainNumber plain;
    if (!parse_plain(texts[row], mark, plain)) [[unlikely]] {
      if (!texts[row].empty() && !marks_missing(texts[row])) return nullptr;
      numbers->set_null(row);
      plain = {};
    }
    digits[row] = plain.digits;
    scales[row] = static_cast<std::uint8_t>(plain.scale);
    finest = std::max(finest, plain.scale);
    whole_digits = std::max(whole_digits, plain.whole_digits);
  }
  if (whole_digits + finest >= powers_of_ten.size()) return nullptr;
  numbers->scale = static_cast<std::int32_t>(finest);
  for (std::size_t row = 0; finest > 0 && row < scales.size(); ++row)
    digits[row] *= powers_of_ten[finest - scales[row]];
  return numbers;
}

// The same for times in the commonest forms.
ColumnPtr parse_common_times(const Column& cells, const Zone* zone) {
  const auto times = std::make_shared<Column>(Physical::int64, cells.size());
  times->add_nulls_of(cells);
  const std::span<std::int64_t> seconds = times->values<std::int64_t>();
  std::vector<std::int32_t> nanoseconds(cells.size());
  std::int32_t any_fraction = 0;
  for (std::size_t row = 0; row < seconds.size(); ++row) {
    ParsedTime time{};
    if (!parse_common_time(cells.texts()[row], time) && !cells.is_null(row)) return nullptr;
    seconds[row] = zone != nullptr ? zone->clock_seconds(time) : time.seconds;
    any_fraction |= nanoseconds[row] = time.nanoseconds;
  }
  if (any_fraction == 0) return times;
  times->scale = nanosecond_digits;
  for (std::size_t row = 0; row < seconds.size(); ++row) {
    if (__builtin_mul_overflow(seconds[row], powers_of_ten[nanosecond_digits], &seconds[row]) ||
        __builtin_add_overflow(seconds[row], nanoseconds[row], &seconds[row]))
      return nullptr;
  }
  return times;
}

class ColumnParser {
 public:
  ColumnParser(CellParser& parser, Parsing parsing)
      : parser_(parser), parsing_(parsing), relies_(parsing.strictness != Strictness::lenient) {}

  ColumnPtr parse(const Column& cells, bool is_json, RowFaults& faults) {
    NumberBuilder values(cells.size());
    for (std::uint32_t row = 0; row < cells.size(); ++row) {
      std::string_view cell = cells.texts()[row];
      Decimal value;
      const Problem problem = cells.is_null(row)
                                  ? Problem::missing
                                  : (is_json ? read_json(cell, value) : read(cell, value));
      problem == Problem::none ? values.add(value) : values.add_null();
      if ((problem == Problem::ambiguous && relies_) ||
          (problem == Problem::other_kind && parsing_.strictness == Strictness::strict))
        faults.push_back(
            {row, parser_.explain(parsing_.family, cell, true), problem != Problem::ambiguous});
    }
    return values.finish();
  }

 private:
  // JSON's own numbers have a point, whatever its strings have.
  Problem read_json(std::string_view& cell, Decimal& value) {
    if (parsing_.family == Family::number && cell[0] != '"') {
      if (const auto number = parse_decimal(cell, false))
        return value = number->value, Problem::none;
    }
    buffer_.clear();
    append_json_cell(buffer_, cell);
    return read(cell = buffer_.view(), value);
  }

  Problem read(std::string_view cell, Decimal& value) {
    if (parsing_.family == Family::number) {
      const NumberReading reading = parser_.read_number(cell);
      if (relies_ && reading.problem == Problem::none) parser_.rely_on(reading, cell);
      value = reading.value;
      return reading.problem;
    }
    if (parsing_.family == Family::time) {
      TimeReading reading = parser_.read_time(cell);
      if (reading.problem != Problem::none) return reading.problem;
      if (relies_) parser_.rely_on(reading);
      if (parsing_.zone != nullptr) reading.seconds = parsing_.zone->clock_seconds(reading);
      value = reading.in_seconds();
      return Problem::none;
    }
    if (parsing_.family == Family::duration) {
      if (const auto length = parse_duration(cell)) return value = length->seconds, Problem::none;
    } else if (const auto truth = parse_boolean(cell)) {
      return value = {*truth ? 1 : 0, 0}, Problem::none;
    }
    return cell.empty() || marks_missing(cell) ? Problem::missing : Problem::other_kind;
  }

  CellParser& parser_;
  Parsing parsing_;
  bool relies_;
  Bytes buffer_;
};

ColumnPtr moved_to_zone(const ColumnPtr& utc, const Zone& zone) {
  NumberBuilder moved(utc->size());
  for (std::size_t row = 0; row < utc->size(); ++row) {
    Decimal time = utc->decimal_at(row);
    const auto seconds = static_cast<std::int64_t>(time.floor_at_scale(0));
    time.digits +=
        Decimal{zone.clock_seconds({seconds, true}) - seconds}.floor_at_scale(time.scale);
    utc->is_null(row) ? moved.add_null() : moved.add(time);
  }
  return moved.finish();
}

// Calls `add(builder, row)` for each row that is not null.
template <class Add>
std::shared_ptr<Column> map_to_bytes(const ColumnPtr& column, Add add) {
  TextBuilder builder(column->size());
  for (std::size_t row = 0; row < column->size(); ++row)
    column->is_null(row) ? builder.add_null() : add(builder, row);
  auto mapped = builder.finish(column);
  mapped->parser = column->parser;
  return mapped;
}

bool append_with_locale(Bytes& out, std::string_view cell, Family family, const CellParser& from,
                        const CellParser& to) {
  if (family == Family::time) {
    const TimeReading meant = from.read_time(cell);
    const TimeReading read = to.read_time(cell);
    if (meant.problem != Problem::none ||
        (read.problem == Problem::none && read.seconds == meant.seconds))
      return false;
    append_timestamp(out, meant.in_seconds(), meant.absolute);
    if (!meant.has_clock) out.truncate(out.size() - std::string_view(" 00:00:00").size());
    return true;
  }
  const NumberReading meant = from.read_number(cell);
  if (meant.problem != Problem::none) return false;
  const bool takes_commas = to.locale().likely_mark() == comma_only;
  const auto read = parse_decimal(cell, takes_commas);
  if (read && compare(read->value, meant.value) == 0) return false;
  // All else stays, such as an exponent or a currency.
  const char group_mark = takes_commas ? ',' : '.';
  for (const char c : cell) {
    if (c != group_mark) out.push_back(c == '.' || c == ',' ? (takes_commas ? ',' : '.') : c);
  }
  return true;
}

}  // namespace

ColumnPtr to_text(const ColumnPtr& given, const ColumnSpec& spec) {
  const bool is_json = spec.storage == Storage::json;
  if (!is_json && spec.holds_bytes() && !spec.type.is_nested()) return given;
  const ColumnPtr column = without_dictionary(given);
  return map_to_bytes(column, [&](TextBuilder& builder, std::size_t row) {
    if (!is_json)
      return builder.add_written([&](Bytes& out) { append_value_text(out, *column, row, spec); });
    const std::string_view value = column->texts()[row];
    if (std::string_view cell; find_cell_in_json(value, cell)) return builder.add_view(cell);
    builder.add_written([&](Bytes& out) { append_json_cell(out, value); });
  });
}

ColumnPtr to_json(const ColumnPtr& given, const ColumnSpec& spec) {
  if (spec.storage == Storage::json) return given;
  const ColumnPtr column = without_dictionary(given);
  return map_to_bytes(column, [&](TextBuilder& builder, std::size_t row) {
    builder.add_written([&](Bytes& out) {
      spec.storage == Storage::native ? append_value_json(out, *column, row, spec)
                                      : append_json_string(out, column->texts()[row]);
    });
  });
}

ColumnPtr parse_column(const ColumnPtr& given, const ColumnSpec& spec, Parsing parsing,
                       RowFaults& faults) {
  ColumnPtr cells = without_dictionary(given);
  if (spec.storage == Storage::native && spec.type.family() == parsing.family)
    return parsing.zone != nullptr && spec.type.is_utc ? moved_to_zone(cells, *parsing.zone)
                                                       : cells;

  std::optional<CellParser> own;
  CellParser& parser = given->parser != nullptr ? *given->parser : own.emplace(spec.locale);
  const bool is_json = spec.storage == Storage::json;
  if (!is_json) cells = to_text(cells, spec);
  ColumnPtr values;
  if (parsing.family == Family::number) {
    const bool is_printed = !spec.holds_bytes();
    values = parse_plain_numbers(*cells, is_json || is_printed ? '.' : parser.decimal_mark());
  } else if (parsing.family == Family::time && !parser.pattern()) {
    values = parse_common_times(*(is_json ? to_text(cells, spec) : cells), parsing.zone);
  }
  return values ? values : ColumnParser(parser, parsing).parse(*cells, is_json, faults);
}

ColumnPtr cast(const ColumnPtr& column, const ColumnSpec& from, const ColumnSpec& to,
               RowFaults& faults) {
  const bool has_no_type = from.storage == Storage::native && from.type.id == TypeId::null;
  if (has_no_type) return nulls(to.physical(), column->size());
  if (to.storage == Storage::json) return to_json(column, from);
  if (to.type.is_nested() && from.type == to.type) return column;
  if (to.type.is_nested())
    throw Error("the column " + excerpt(to.name) + " is not always a " + to.type.name());
  if (to.storage == Storage::native && to.type.id == TypeId::json && from.type.id != TypeId::json)
    return to_json(column, from);
  if (to.holds_bytes()) return to_text(column, from);

  const bool has_values = from.storage == Storage::native && from.type.family() == to.type.family();
  ColumnPtr values =
      has_values ? column
                 : parse_column(column, from, {to.type.family(), Strictness::strict}, faults);
  const bool is_float = values->physical == Physical::float64;
  if (to.type.id != TypeId::real || (is_float && from.type.precision == to.type.precision))
    return values;
  return to_floats(without_dictionary(values));
}

ColumnPtr values_to_write(const ColumnPtr& column, const ColumnSpec& spec,
                          const std::string& output) {
  const Family family = spec.written_type().family();
  if (spec.storage == Storage::native && !spec.is_written_as_text)
    return without_dictionary(column);
  if (family == Family::text || !spec.arrow_field.empty())
    return without_dictionary(to_text(column, spec));
  if (family == Family::none) return nulls(Physical::bytes, column->size());

  RowFaults faults;
  ColumnPtr values = parse_column(column, spec, {family, Strictness::strict}, faults);
  if (!faults.empty())
    throw Error("cannot write " + excerpt(spec.name) + " to " + output + ": " + faults[0].reason);
  return without_dictionary(values);
}

ColumnPtr to_floats(const ColumnPtr& numbers) {
  if (numbers->physical == Physical::float64 && !numbers->is_single) return numbers;
  const auto floats = std::make_shared<Column>(Physical::float64, numbers->size());
  const std::span<double> reals = floats->values<double>();
  floats->add_nulls_of(*numbers);
  const auto is_exact = [](std::int64_t digits) {
    return static_cast<std::uint64_t>(digits) + (1ULL << 53U) <= 1ULL << 54U;
  };
  if (numbers->physical == Physical::int64 && std::ranges::all_of(numbers->integers(), is_exact)) {
    const auto unit = static_cast<double>(powers_of_ten[static_cast<std::size_t>(numbers->scale)]);
    std::ranges::transform(numbers->integers(), reals.begin(), [unit](std::int64_t digits) {
      return static_cast<double>(digits) / unit;
    });
    return floats;
  }
  for (std::size_t row = 0; row < reals.size(); ++row)
    reals[row] = numbers->decimal_at(row).to_double();
  return floats;
}

ColumnPtr floor_to_integers(const ColumnPtr& numbers) {
  const std::int32_t scale = numbers->physical == Physical::int64 ? numbers->scale : -1;
  if (scale == 0) return numbers;
  auto floors = std::make_shared<Column>(Physical::int64, numbers->size());
  const std::span<std::int64_t> whole = floors->values<std::int64_t>();
  floors->add_nulls_of(*numbers);
  // Division by a constant is many times as quick.
  const auto divide_by = [&](auto unit) {
    std::ranges::transform(numbers->integers(), whole.begin(), [](std::int64_t digits) {
      return divide_down<std::int64_t>(digits, decltype(unit)::num);
    });
    return floors;
  };
  if (scale == 3) return divide_by(std::kilo{});
  if (scale == 6) return divide_by(std::mega{});
  if (scale == 9) return divide_by(std::giga{});
  for (std::size_t row = 0; row < whole.size(); ++row)
    whole[row] = static_cast<std::int64_t>(numbers->decimal_at(row).floor_at_scale(0));
  return floors;
}

// A decimal of up to 15 digits that reads back as the double is its shortest decimal form. Prices
// and measurements all have one at a small scale, and trying that is far quicker than printing
// them.
ColumnPtr to_exact(const ColumnPtr& numbers) {
  if (numbers->physical != Physical::float64) return numbers;
  const std::span<const double> reals = numbers->values<double>();
  const auto exact = std::make_shared<Column>(Physical::int64, reals.size());
  exact->add_nulls_of(*numbers);
  for (std::size_t misfit = 0; !numbers->is_single;) {
    constexpr double rounder = 0x1.8p52;
    const auto unit = static_cast<double>(powers_of_ten[static_cast<std::size_t>(exact->scale)]);
    std::int64_t* const digits = exact->values<std::int64_t>().data();
    const auto fits = [&](std::size_t row) {
      const double shifted = reals[row] * unit + rounder;
      digits[row] = std::bit_cast<std::int64_t>(shifted) - std::bit_cast<std::int64_t>(rounder);
      const bool reads_back = (shifted - rounder) / unit == reals[row];
      return (std::abs(shifted - rounder) < 1e15) & reads_back;
    };
    for (misfit = 0; misfit < reals.size() && fits(misfit);) ++misfit;
    if (misfit == reals.size()) return exact;
    const std::int32_t needed = Decimal::of(reals[misfit]).scale;
    if (needed <= exact->scale || needed > 15) break;
    exact->scale = needed;
  }
  NumberBuilder decimals(reals.size());
  for (std::size_t row = 0; row < reals.size(); ++row)
    numbers->is_null(row) ? decimals.add_null() : decimals.add(numbers->decimal_at(row));
  return decimals.finish();
}

ColumnPtr with_locale(const ColumnPtr& given, Family family, const CellParser& from,
                      const CellParser& to) {
  const ColumnPtr cells = without_dictionary(given);
  Bytes rewritten;
  const auto changed = map_to_bytes(cells, [&](TextBuilder& builder, std::size_t row) {
    rewritten.clear();
    append_with_locale(rewritten, cells->texts()[row], family, from, to)
        ? builder.add_copy(rewritten.view())
        : builder.add_view(cells->texts()[row]);
  });
  changed->parser = nullptr;
  return changed;
}

}  // namespace rankfold::detail
