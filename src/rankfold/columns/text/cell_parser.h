#pragma once

#include <optional>
#include <string>

#include "rankfold/columns/text/parse_number.h"
#include "rankfold/columns/text/time_pattern.h"
#include "rankfold/columns/type.h"

namespace rankfold::detail {

// NA, NULL, \N, Unknown and the like, which stand for nothing in a column that is not text.
bool marks_missing(std::string_view cell);

std::optional<bool> parse_boolean(std::string_view cell);  // true or false, in any letter case

Number number_of(const ParsedNumber& finite);

// The decimal marks and date orders that a column's cells allow, where its locale left the choice
// open. Shards cannot ask each other while they read, so they merge these afterwards, and check
// that one candidate fits all.
struct CandidatesSeen {
  Candidates marks = any_mark;
  Candidates assumed_marks = any_mark;
  Candidates orders = any_order;
  std::string guessed;  // a cell whose assumed mark others must bear out

  bool tells_something() const {
    return (marks & assumed_marks) != any_mark || orders != any_order;
  }
  void add(const CandidatesSeen& other);
  void check(const std::string& table) const;  // throws an Error that names the option

  template <class Archive>
  void serialize(Archive& archive, unsigned /*version*/) {  // as checkpoints hold it
    archive& marks& assumed_marks& orders& guessed;
  }
};

// Why a cell has no value.
enum class Problem : std::uint8_t { none, missing, other_kind, ambiguous };

struct NumberReading : ParsedNumber {
  Problem problem = Problem::none;
  // Where the locale has no mark: the one that the cell shows, or else the one that it was given.
  Candidates shown = any_mark;
  Candidates assumed = any_mark;
  bool is_guess = false;
};

struct TimeReading : ParsedTime {
  Problem problem = Problem::none;
  Candidates orders = any_order;  // in which it is a time, where the locale has others too
  bool is_month = false;
};

// Turns a column's cells into numbers and times. How it reads one does not depend on those before.
class CellParser {
 public:
  explicit CellParser(Locale locale);

  const Locale& locale() const { return locale_; }
  const std::optional<TimePattern>& pattern() const { return pattern_; }
  // For parse_plain(), so 0 while it is open.
  char decimal_mark() const { return locale_.marks == any_mark ? '\0' : ".,"[locale_.marks / 2]; }

  NumberReading read_number(std::string_view cell) const;
  TimeReading read_time(std::string_view cell) const;
  // For one that has a Problem. Only jobs on a Table have the option --type.
  std::string explain(Family wanted, std::string_view cell, bool names_type_option) const;

  // A result depends on this reading, so the column's other cells must agree with it.
  void rely_on(const NumberReading& reading, std::string_view cell);
  void rely_on(const TimeReading& reading) { seen_.orders &= reading.orders; }
  const CandidatesSeen& seen() const { return seen_; }

  // For a Row. They throw a BadRecord, except for an ambiguous cell: skipping would drop good data.
  Number number(std::string_view cell);
  Time time(std::string_view cell);

 private:
  [[noreturn]] void refuse(Family wanted, std::string_view cell, Problem problem) const;

  Locale locale_;
  std::optional<TimePattern> pattern_;
  CandidatesSeen seen_;
};

}  // namespace rankfold::detail
