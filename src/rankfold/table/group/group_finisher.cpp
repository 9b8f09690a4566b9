#include "rankfold/table/group/group_finisher.h"

#include <cmath>

#include "rankfold/table/order.h"

namespace rankfold::detail {

GroupFinisher::GroupFinisher(Engine& engine, const GroupSpec& spec, std::vector<CellType> types,
                             const Form& form, const std::vector<std::string>& names)
    : spec_(spec),
      types_(std::move(types)),
      builder_(form, names),
      different_(spec.counted_fields.size()) {
  const auto medians =
      static_cast<std::size_t>(std::ranges::count_if(spec.measures, &Measure::has_values));
  const std::size_t memory =
      engine.pool.share(shares::values_of_groups) / std::max<std::size_t>(1, medians);
  for (std::size_t i = 0; i < spec.measures.size(); ++i)
    totals_.push_back({MedianFinder(engine, memory)});
}

void GroupFinisher::add(const EncodedPair& record, VisitLine visit) {
  const std::string_view key = record.key.substr(0, length_of_group_key(record.key));
  if (!is_open_ || key != key_.view()) {
    finish(visit);
    key_.clear();
    key_.append(key);
    is_open_ = true;
  }
  if (record.key.back() != 0) {
    const char* place = key.data() + key.size();
    if (record.key != last_counted_) ++different_[get_varint(place) - 1];
    last_counted_ = record.key;
    return;
  }
  const char* at = record.value.data();
  const std::size_t place = get_varint(at);
  if (place == 0) return add_totals(at);
  MedianFinder& values = totals_[place - 1].values;
  const std::size_t doubles = get_varint(at);
  doubles > 0 ? values.add({at, doubles * sizeof(double)})
              : values.add(Number::Key(load<double>(at), load<std::int64_t>(at + sizeof(double))));
}

void GroupFinisher::add_totals(const char* at) {
  rows_ += get_varint(at);
  for (std::size_t i = 0; i < totals_.size(); ++i) {
    const Measure& measure = spec_.measures[i];
    Gathered& totals = totals_[i];
    if (measure.has_sum) {
      totals.count += get_varint(at);
      totals.sum.add_encoded(at);
    }
    if (measure.has_squares) totals.squares.add_encoded(at);
    for (int side = 0; measure.has_extremes && side < 2; ++side) {
      Extreme extreme{{load<double>(at + 1), 0}, load<Extreme::Kind>(at)};
      at += 1 + sizeof(double);
      extreme.value.second = static_cast<std::int64_t>(get_varint(at));
      totals.extremes.add(extreme);
    }
  }
}

void GroupFinisher::finish(VisitLine visit) {
  if (!is_open_) return;
  is_open_ = false;
  builder_.start();
  const char* at = key_.view().data();
  for (std::size_t i = 0; i < spec_.keys; ++i) {
    const std::string_view cell = take_group_key(at, buffer_);
    builder_.add(
        {cell.empty() && types_[i] <= CellType::binary ? CellType::missing : types_[i], cell});
  }
  for (std::size_t i = 0; i < totals_.size(); ++i) {
    if (spec_.measures[i].has_values) totals_[i].middle = totals_[i].values.take();
  }
  for (std::size_t i = 0; i < spec_.aggregates.size(); ++i) {
    text_.clear();
    const CellType type = spell(spec_.aggregates[i].kind, spec_.sources[i]);
    builder_.add({type, text_.view()});
  }
  visit(builder_.finish());
  rows_ = 0;
  std::ranges::fill(different_, 0);
  for (Gathered& totals : totals_) {
    totals.count = 0;
    totals.sum = {};
    totals.squares = {};
    totals.extremes = {};
  }
}

// An aggregate of no cells is missing, which a number without text is.
CellType GroupFinisher::spell(Aggregate::Kind kind, std::size_t source) {
  using enum Aggregate::Kind;
  if (kind == count || kind == distinct) {
    append_number(text_, kind == count ? rows_ : different_[source]);
    return CellType::integer;
  }
  const Gathered& totals = totals_[source];
  const CellType of_field = types_[spec_.measures[source].field];
  if (kind == min || kind == max)
    return spell_extreme(kind == min ? totals.extremes.least : totals.extremes.greatest);
  if (kind == median)
    return totals.middle ? spell_median(*totals.middle, of_field) : CellType::real;
  if (totals.count < (kind == sd ? 2 : 1)) return CellType::real;
  if (kind == sum) return spell_sum(totals.sum, of_field);
  return spell_real(kind == mean ? totals.sum.divided_by(totals.count)
                                 : std::sqrt(totals.sum.variance(totals.squares, totals.count)));
}

CellType GroupFinisher::spell_sum(const DecimalSum& sum, CellType of_field) {
  const bool is_floating = of_field == CellType::real || of_field == CellType::single;
  if (!is_floating && sum.append_exactly(text_))
    return text_.view().find('.') == npos ? CellType::integer : CellType::decimal;
  // More integers than there can be would be needed to reach that.
  constexpr double beyond_integers = 1e57;
  const double nearest = sum.divided_by(1);
  if (!is_floating && std::abs(nearest) < beyond_integers && sum.is_whole())
    throw Error("a sum overflows: an integer may have 38 digits");
  return spell_real(nearest);
}

CellType GroupFinisher::spell_median(std::pair<Number::Key, Number::Key> middle,
                                     CellType of_field) {
  const double largest = std::max(std::abs(middle.first.first), std::abs(middle.second.first));
  if (largest > 1e30) return spell_real(middle.first.first / 2 + middle.second.first / 2);
  DecimalSum mean;
  for (const Number::Key& key : {middle.first, middle.second}) {
    const Decimal decimal = Decimal::of(number_of(key));
    mean.add({5 * decimal.digits, decimal.scale + 1});
  }
  return largest > 0x1p53 ? spell_sum(mean, of_field) : spell_real(mean.divided_by(1));
}

CellType GroupFinisher::spell_extreme(const Extreme& extreme) {
  if (extreme.kind == Extreme::none) return CellType::missing;
  if (extreme.kind == Extreme::number) {
    text_.append(Number::text_of(extreme.value));
    return number_of(extreme.value).whole ? CellType::integer : CellType::real;
  }
  std::string time = show_time(static_cast<std::int64_t>(extreme.value.first));
  const std::size_t blank = time.find(' ');
  if (extreme.kind == Extreme::utc_time) (time += 'Z')[blank] = 'T';
  text_.append(extreme.kind == Extreme::date ? time.substr(0, blank) : time);
  return extreme.kind == Extreme::date
             ? CellType::date
             : (extreme.kind == Extreme::utc_time ? CellType::instant : CellType::timestamp);
}

CellType GroupFinisher::spell_real(double real) {
  append_number(text_, real);
  return CellType::real;
}

}  // namespace rankfold::detail
