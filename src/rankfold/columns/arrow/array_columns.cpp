// Batches that a user's code has made may each have other types. So their types are merged first,
// and each array is then read as the merged type.

#include "rankfold/columns/arrow/array_columns.h"

#include <fmt/format.h>

#include <map>

#include "rankfold/base/public/strings.h"
#include "rankfold/columns/convert.h"
#include "rankfold/columns/nested.h"
#include "rankfold/columns/text/calendar.h"

namespace rankfold::detail {
namespace {

Type type_of_format(std::string_view format) {
  static const std::map<std::string_view, Type> plain{
      {"n", {TypeId::null}},        {"b", {TypeId::boolean}}, {"l", Type::integer()},
      {"L", {TypeId::integer, 20}}, {"g", Type::real()},      {"f", {TypeId::real, 32}},
      {"tdD", {TypeId::date}},      {"u", {TypeId::text}},    {"z", {TypeId::bytes}},
      {"j", {TypeId::json}},        {"+l", {TypeId::list}},   {"+s", {TypeId::record}},
      {"+m", {TypeId::map}}};
  if (plain.contains(format)) return plain.at(format);
  if (format.starts_with("d:")) {
    const std::vector<std::string_view> digits = split(format.substr(2), ",");
    return {TypeId::decimal, parse_exactly<std::uint8_t>(digits.at(0)).value(),
            parse_exactly<std::uint8_t>(digits.at(1)).value()};
  }
  return {
      format[1] == 's' ? TypeId::timestamp : (format[1] == 't' ? TypeId::time : TypeId::interval),
      0, static_cast<std::uint8_t>(3 * std::string_view("smun").find(format[2])),
      format.size() > 4};
}

// Python's tuples have members that are named by their places.
bool is_tuple(const Type& record) {
  return !record.members.empty() && record.members[0].name == "1";
}

Schema common_members(const ColumnSpec& a, const ColumnSpec& b) {
  constexpr std::size_t most_members = 10'000;
  Schema members = a.type.members;
  if (a.type.id != TypeId::record || names_in(members) == names_in(b.type.members)) {
    for (std::size_t i = 0; i < members.size(); ++i)
      members[i] = common_spec(members[i], b.type.members[i]);
    return members;
  }
  if (!a.name.empty() && (is_tuple(a.type) || is_tuple(b.type)))
    throw Error("the tuples in " + excerpt(a.name) + " must all have one length");
  std::map<std::string, ColumnSpec> by_name;
  members.insert(members.end(), b.type.members.begin(), b.type.members.end());
  for (const ColumnSpec& member : members) {
    const auto [entry, is_new] = by_name.try_emplace(member.name, member);
    if (!is_new) entry->second = common_spec(entry->second, member);
  }
  if (by_name.size() > most_members)
    throw Error(fmt::format("the dicts in {} have over {} different keys; give lists of pairs",
                            excerpt(a.name), most_members));
  members.clear();
  for (auto& [name, member] : by_name) members.push_back(std::move(member));
  return members;
}

template <class T>
T value_in(std::string_view buffer, std::size_t place) {
  return load<T>(buffer.data() + place * sizeof(T));
}

std::shared_ptr<Column> numbers_of_array(const ArrowNode& array, std::size_t first,
                                         std::size_t rows) {
  const Type type = type_of_format(array.format);
  const std::string_view stored = array.buffers[1];
  if (type.id == TypeId::decimal || array.format == "L") {
    NumberBuilder numbers(rows);
    for (std::size_t row = first; row < first + rows; ++row)
      numbers.add({array.format == "L" ? value_in<std::uint64_t>(stored, row)
                                       : value_in<Int128>(stored, row),
                   type.scale});
    return numbers.finish();
  }
  auto column = std::make_shared<Column>(
      type.id == TypeId::real ? Physical::float64 : Physical::int64, rows, type.scale);
  column->is_single = array.format == "f";
  const auto fill = [&](auto value_at) {
    for (std::size_t row = first; auto& value : column->values<decltype(value_at(0))>())
      value = value_at(row++);
  };
  if (type.id == TypeId::boolean)
    fill([&](std::size_t row) { return std::int64_t{bit_at(stored.data(), row)}; });
  else if (type.id == TypeId::date)
    fill([&](std::size_t row) {
      return value_in<std::int32_t>(stored, row) * std::int64_t{seconds_in_day};
    });
  else if (column->is_single)
    fill([&](std::size_t row) { return double{value_in<float>(stored, row)}; });
  else
    stored.copy(column->values<char>().data(), rows * sizeof(double), first * sizeof(double));
  return column;
}

ColumnPtr column_of_array(const ArrowNode& array, const ColumnSpec& spec, std::size_t first,
                          std::size_t rows);

std::size_t offset_in(const ArrowNode& array, std::size_t row) {
  return value_in<std::uint32_t>(array.buffers[1], row);
}

std::shared_ptr<Column> nested_of_array(const ArrowNode& array, const ColumnSpec& spec,
                                        std::size_t first, std::size_t rows) {
  const Schema& specs = spec.type.members;
  const bool is_record = spec.type.id == TypeId::record;
  const std::size_t start = is_record ? first : offset_in(array, first);
  std::vector<ColumnPtr> members =
      is_record ? member_columns(array, spec, first, rows) : std::vector<ColumnPtr>();
  for (std::size_t i = 0; !is_record && i < specs.size(); ++i)
    members.push_back(column_of_array(
        spec.type.id == TypeId::map ? array.children[0].children[i] : array.children[0], specs[i],
        start, offset_in(array, first + rows) - start));
  const auto append_members = [&](Bytes& out, std::size_t place) {
    for (std::size_t i = 0; i < specs.size(); ++i)
      append_item(out, *members[i], place - start, specs[i]);
  };
  TextBuilder values(rows);
  for (std::size_t row = first; row < first + rows; ++row) {
    values.add_written([&](Bytes& out) {
      if (is_record) return out.push_back(nested_tag), append_members(out, row);
      ListWriter list(out);
      for (std::size_t item = offset_in(array, row); item < offset_in(array, row + 1); ++item)
        append_members(list.next(), item);
    });
  }
  return values.finish();
}

std::shared_ptr<Column> texts_of_array(const ArrowNode& array, std::size_t first,
                                       std::size_t rows) {
  TextBuilder texts(rows);
  const char* const bytes = array.buffers[2].data();
  for (std::size_t row = first; row < first + rows; ++row)
    texts.add_view({bytes + offset_in(array, row), bytes + offset_in(array, row + 1)});
  return texts.finish();
}

ColumnPtr column_of_array(const ArrowNode& array, const ColumnSpec& spec, std::size_t first,
                          std::size_t rows) {
  if (array.format == "n") return nulls(spec.physical(), rows);
  const auto column = spec.type.is_nested() ? nested_of_array(array, spec, first, rows)
                      : spec.holds_bytes()  ? texts_of_array(array, first, rows)
                                            : numbers_of_array(array, first, rows);
  for (std::size_t row = 0; array.nulls > 0 && row < rows; ++row) {
    if (!bit_at(array.buffers[0].data(), first + row)) column->set_null(row);
  }
  column->clear_under_nulls();
  return spec.type == Type::real() ? to_floats(column) : column;
}

}  // namespace

ColumnSpec spec_of_array(const ArrowNode& array) {
  ColumnSpec spec{.name = array.name, .type = type_of_format(array.format)};
  for (const ArrowNode& child : (spec.type.id == TypeId::map ? array.children[0] : array).children)
    spec.type.members.push_back(spec_of_array(child));
  if (spec.type.id == TypeId::list) spec.type = list_of(spec.type.members[0]);
  for (std::size_t i = 0; spec.type.id == TypeId::map && i < 2; ++i)
    spec.type.members[i].name = i == 0 ? "key" : "value";
  return spec;
}

ColumnSpec common_spec(const ColumnSpec& a, const ColumnSpec& b) {
  if (a.type.id == TypeId::null || b.type.id == TypeId::null)
    return a.type.id == TypeId::null ? b : a;
  ColumnSpec both = a;
  if (a.type.id == b.type.id && a.type.is_nested()) {
    both.type.members = common_members(a, b);
    return both;
  }
  both.type = common_type(a.type, b.type);
  if ((a.type.id == b.type.id || !both.holds_bytes()) && a.type.is_utc == b.type.is_utc)
    return both;
  const std::array names{a.type.full_name(), b.type.full_name()};
  throw Error(fmt::format("the values in {} must have one type, but are of {} and of {}",
                          excerpt(a.name), std::ranges::min(names), std::ranges::max(names)));
}

ColumnPtr member_column(const ArrowNode& record, const ColumnSpec& member, std::size_t first,
                        std::size_t rows) {
  const auto array = std::ranges::find(record.children, member.name, &ArrowNode::name);
  return array == record.children.end() ? nulls(member.physical(), rows)
                                        : column_of_array(*array, member, first, rows);
}

std::vector<ColumnPtr> member_columns(const ArrowNode& record, const ColumnSpec& spec,
                                      std::size_t first, std::size_t rows) {
  std::vector<ColumnPtr> columns;
  for (const ColumnSpec& member : spec.type.members)
    columns.push_back(member_column(record, member, first, rows));
  return columns;
}

}  // namespace rankfold::detail
