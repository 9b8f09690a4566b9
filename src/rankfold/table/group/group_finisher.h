#pragma once

#include "rankfold/table/group/aggregates.h"
#include "rankfold/table/group/decimal_sum.h"
#include "rankfold/table/group/median.h"
#include "rankfold/table/line.h"

namespace rankfold::detail {

// Adds up the sorted records of one group after another, and spells each as a line.
class GroupFinisher : Immovable {
 public:
  // `types` has one for each of the spec's fields.
  GroupFinisher(Engine& engine, const GroupSpec& spec, std::vector<CellType> types,
                const Form& form, const std::vector<std::string>& names);

  void add(const EncodedPair& record, VisitLine visit);
  void finish(VisitLine visit);  // the open group, if any
  void open_empty() { is_open_ = true; }

 private:
  struct Gathered {
    MedianFinder values;
    std::uint64_t count = 0;
    DecimalSum sum = {};
    DecimalSum squares = {};
    Extremes extremes = {};
    std::optional<std::pair<Number::Key, Number::Key>> middle = std::nullopt;
  };

  void add_totals(const char* at);
  CellType spell(Aggregate::Kind kind, std::size_t source);
  CellType spell_sum(const DecimalSum& sum, CellType of_field);
  CellType spell_median(std::pair<Number::Key, Number::Key> middle, CellType of_field);
  CellType spell_extreme(const Extreme& extreme);
  CellType spell_real(double real);

  const GroupSpec& spec_;
  std::vector<CellType> types_;
  LineBuilder builder_;
  bool is_open_ = false;
  Bytes key_;
  std::uint64_t rows_ = 0;
  std::vector<Gathered> totals_;
  std::vector<std::uint64_t> different_;
  std::string last_counted_;
  std::string buffer_;
  Bytes text_;
};

}  // namespace rankfold::detail
