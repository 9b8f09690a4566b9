#pragma once

// What is kept of each group while its rows are added: counters, and for each column of numbers
// those of its sum, its sum of squares and its extremes that the aggregates need. They lie side by
// side, so that a row costs one cache miss.

#include "rankfold/memory/public/array.h"
#include "rankfold/table/operators/aggregate/decimal_sum.h"
#include "rankfold/table/plan/plan.h"

namespace rankfold::detail {

struct Extremes {
  Int128 least;
  Int128 greatest;
  std::int32_t scale_of_least;
  std::int32_t scale_of_greatest;
  bool is_set;

  [[gnu::always_inline]] void add(const Decimal& value) {
    if (!is_set || value.scale != scale_of_least || value.scale != scale_of_greatest ||
        !value.is_finite()) [[unlikely]]
      return add_at_other_scale(value);
    if (value.digits < least) [[unlikely]]
      least = value.digits;
    if (value.digits > greatest) [[unlikely]]
      greatest = value.digits;
  }
  void add_at_other_scale(const Decimal& value);
};

// The least or the greatest of some byte strings, on the heap.
struct HeldBytes {
  char* data;  // null if there has been none
  std::uint32_t size;
  std::uint32_t capacity;
  std::string_view view() const { return {data, size}; }
};

// Where each lies in a group's bytes.
struct TotalsLayout {
  static constexpr std::size_t none = SIZE_MAX;

  struct Measure {
    ColumnId input;
    std::size_t sum = none;
    std::size_t squares = none;
    std::size_t extremes = none;
    std::size_t median =
        none;  // its number among those with quantiles, whose values are kept elsewhere
    // `squares` are then the products of these two measures.
    std::optional<std::array<std::size_t, 2>> factors = std::nullopt;
  };
  struct BytesExtreme {
    ColumnId input;
    int sign;  // of a better one's comparison
    std::size_t offset;
  };

  TotalsLayout(const AggregateNode& node, const Schema& columns);

  // The counter of the rows comes first, and then one for each of these.
  ColumnIds distinct_inputs;
  ColumnIds counted_inputs;
  std::size_t counters() const { return 1 + distinct_inputs.size() + counted_inputs.size(); }
  std::vector<BytesExtreme> bytes_extremes;
  ColumnIds listed_inputs;
  std::vector<Measure> measures;
  std::vector<std::size_t>
      sources;  // for each call, its place among the counters or the others of its kind
  std::size_t medians = 0;
  std::size_t bytes = 0;
};

// Those of some groups. All bytes zero are those of a group without rows.
class Totals : Immovable {
 public:
  using Groups = std::span<const std::uint32_t>;

  Totals(Pool& pool, const TotalsLayout& layout, std::size_t groups)
      : pool_(pool), layout_(layout), memory_(pool, groups * layout.bytes) {}
  ~Totals() { clear(on_heap_ + held_bytes_ > 0 ? capacity() : 0); }

  std::size_t capacity() const { return memory_.size() / layout_.bytes; }
  std::size_t bytes() const {
    return memory_.size() + on_heap_ * DecimalSum::most_heap_bytes + held_bytes_;
  }
  void grow(std::size_t groups);
  void clear(std::size_t groups);

  template <class Total>
  Total& at(std::size_t group, std::size_t offset) const {
    return *reinterpret_cast<Total*>(memory_.data() + group * layout_.bytes + offset);
  }
  std::uint64_t& counter(std::size_t group, std::size_t number) const {
    return at<std::uint64_t>(group, number * sizeof(std::uint64_t));
  }

  // For the rows of `values` from `first` on. They are exact, and have no dictionary.
  void count(Groups groups, std::size_t number);
  void add(const TotalsLayout::Measure& measure, const Column& values, std::size_t first,
           Groups groups);
  void count_values(Groups groups, std::size_t number, const Column& values, std::size_t first);
  void add_products(const TotalsLayout::Measure& measure, const Column& x, const Column& y,
                    std::size_t first, Groups groups);
  void add(const TotalsLayout::BytesExtreme& extreme, const Column& texts, std::size_t first,
           Groups groups);
  void add_to_one(const TotalsLayout::Measure& measure, const Column& values, std::size_t group);

  void encode(std::size_t group, Bytes& out) const;
  // The numbers of terms go to `terms`, since those of all ranks may pass 32 bits.
  void add_encoded(const char* at, std::size_t group, std::span<std::uint64_t> terms);

 private:
  void add(const TotalsLayout::BytesExtreme& extreme, std::string_view bytes, std::size_t group);
  bool sum_few_groups(const TotalsLayout::Measure& measure, const Column& values, std::size_t first,
                      Groups groups);  // returns whether it could
  template <class ValueAt>
  void add_each(const TotalsLayout::Measure& measure, const Column& values, std::size_t first,
                Groups groups, ValueAt value_at);

  Pool& pool_;
  const TotalsLayout& layout_;
  Array<char> memory_;
  std::size_t on_heap_ = 0;
  std::size_t held_bytes_ = 0;
};

}  // namespace rankfold::detail
