#pragma once

// What a column's values mean, and how they are held.

#include <cstdint>
#include <string>
#include <vector>

#include "rankfold/columns/public/cell.h"
#include "rankfold/columns/text/locale.h"

namespace rankfold::detail {

enum class TypeId : std::uint8_t {
  null,  // nothing is known of it, since it has no value
  boolean,
  integer,
  decimal,
  real,
  date,
  timestamp,
  time,  // of day
  interval,
  text,
  bytes,
  json,
  list,
  record,
  map,
};

enum class Physical : std::uint8_t { int64, decimal, float64, bytes };  // see column.h

// Types whose values compare with each other.
enum class Family : std::uint8_t { none, boolean, number, time, duration, text };

struct ColumnSpec;

struct Type {
  // It is no aggregate, since Clang cannot give `members` a default while their type is incomplete.
  Type(TypeId kind = TypeId::text, std::uint8_t digits = 0, std::uint8_t of_fraction = 0,
       bool in_utc = false);

  TypeId id;
  std::uint8_t precision;  // the digits of an integer or a decimal; the bits of a real
  std::uint8_t scale;      // the digits of a decimal's fraction, or of a second's
  bool is_utc;
  // A record's members, a list's item, or a map's key and value.
  std::vector<ColumnSpec> members;

  static constexpr std::uint8_t int64_digits = 19;
  static Type integer();
  static Type real();
  // With 18 or 38 digits, or a real if that is too few.
  static Type decimal(int whole_digits, int scale);

  Family family() const;
  bool is_nested() const { return id >= TypeId::list; }
  std::string name() const;
  std::string full_name() const;  // with its digits, its zone and its members
  CellType cell_type() const;

  template <class Archive>
  void serialize(Archive& archive, unsigned /*version*/) {
    archive& id& precision& scale& is_utc& members;
  }
};

bool operator==(const Type& a, const Type& b);

// The narrowest that holds the values of both, and else text.
Type common_type(const Type& a, const Type& b);

enum class Storage : std::uint8_t {
  native,     // the values themselves
  text,       // cells as they were written, which are parsed where their values are needed
  json,       // the same for JSON's values, so strings have their quotes
  formatted,  // one or more cells as the output writes them
};

// How a native value is printed.
enum class Style : std::uint8_t { usual, to_scale, shortest, to_minute, to_month, to_year };

struct ColumnSpec {
  std::string name = {};
  Type type = {};
  Storage storage = Storage::native;
  Style style = Style::usual;
  Locale locale = {};
  // It orders and compares by its type, but would lose something if it were written as that.
  bool is_written_as_text = false;
  bool is_nullable = true;
  std::string arrow_field = {};  // as Arrow serializes it, if it is a column of a Parquet file

  bool holds_bytes() const {
    return storage != Storage::native || type.id >= TypeId::text || type.id == TypeId::null;
  }
  Physical physical() const {
    return holds_bytes() ? Physical::bytes
                         : (type.id == TypeId::real ? Physical::float64 : Physical::int64);
  }
  // Exact numbers that come from a text file, and so have no number of digits that is known.
  bool has_open_scale() const { return type.id == TypeId::decimal && style == Style::shortest; }
  Type written_type() const { return is_written_as_text ? Type{} : type; }

  template <class Archive>
  void serialize(Archive& archive, unsigned /*version*/) {
    archive& name& type& storage& style& locale& is_written_as_text& is_nullable& arrow_field;
  }
};

inline Type::Type(TypeId kind, std::uint8_t digits, std::uint8_t of_fraction, bool in_utc)
    : id(kind), precision(digits), scale(of_fraction), is_utc(in_utc) {}
inline Type Type::integer() { return {TypeId::integer, int64_digits}; }
inline Type Type::real() { return {TypeId::real, 64}; }

using Schema = std::vector<ColumnSpec>;

std::vector<std::string> names_in(const Schema& schema);

}  // namespace rankfold::detail
