#pragma once

// The type of a text file's column is what most of its cells bear out. Cells are only counted, so
// the order in which ranks see them has no effect.

#include <array>
#include <optional>

#include "rankfold/columns/column.h"
#include "rankfold/columns/text/cell_parser.h"

namespace rankfold::detail {

// What --type says of a column.
struct DeclaredType {
  TypeId id;
  bool is_size = false;

  static DeclaredType named(std::string_view name);  // throws a UsageError that lists the names
};

class CellCounts {
 public:
  // Each cell that is not null is one of the first seven.
  enum CellClass : std::uint8_t {
    booleans,
    numbers,
    times,
    durations,
    words,
    nested,
    missing_marks,
    strings,    // of JSON
    verbatim,   // its value would lose something, as that of 007 or of 2024-01 does
    fractions,  // numbers that are not written as integers
    floats,
    long_integers,  // past 64 bits
    either_marks,   // numbers that read otherwise with the other decimal mark
    // Where the locale has no mark: cells that show one, that were given one, and by a guess.
    shown_points,
    shown_commas,
    assumed_points,
    assumed_commas,
    guesses,
    ambiguous,
    clocks,  // times that have one
    offsets,
    long_durations,  // which are no time of day
    count_kinds,
  };
  enum Maximum : std::uint8_t { whole_digits, scale, digits, scale_of_times, maximum_kinds };

  // `likely` only chooses the quickest way.
  void add(const Column& cells, Storage storage, const CellParser& parser, Family likely);
  friend CellCounts operator+(CellCounts a, const CellCounts& b);

  std::uint64_t operator[](CellClass kind) const { return counts[kind]; }
  std::uint64_t of_family(Family family) const;
  std::uint64_t values() const;  // all but the missing marks

  Family family() const;
  bool has_others_than(Family family) const { return of_family(family) < values(); }

  // Sets its type, and whether it is written as text.
  void describe(ColumnSpec& spec, const std::optional<DeclaredType>& declared = {}) const;

  std::array<std::uint64_t, count_kinds> counts{};
  std::array<std::uint64_t, maximum_kinds> maxima{};

  template <class Archive>
  void serialize(Archive& archive, unsigned /*version*/) {
    archive& counts& maxima;
  }

 private:
  void add_other(std::string_view cell, bool is_json, const CellParser& parser);
  void add_json(std::string_view value, const CellParser& parser);
  void add_cell(std::string_view cell, const CellParser& parser);
  bool add_if_number(std::string_view cell, const CellParser& parser);
  bool add_if_time(std::string_view cell, const CellParser& parser);
  void add_number(const ParsedNumber& number);
  void add_time(const ParsedTime& time);
  void add_fraction_of_second(const Decimal& seconds);
  void raise(Maximum kind, std::int64_t value);

  Type type_in(Family family, Storage storage) const;
};

}  // namespace rankfold::detail
