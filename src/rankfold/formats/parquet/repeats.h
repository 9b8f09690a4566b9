#pragma once

#include "rankfold/formats/parquet/schema.h"

namespace rankfold::detail {

// Adds up a column's equal cells before they are spelled out. A cell may still come many times.
class RepeatCounter : Immovable {
 public:
  using Visit = FunctionRef<void(std::string_view cell, std::uint64_t repeats)>;

  // Integers, and strings that have a dictionary, where they are in no list.
  static bool suits(const ParquetFile& file, const ParquetFile::Group& group,
                    const ColumnSource& source);

  RepeatCounter(ParquetFile& file, const ColumnSource& source, Visit visit)
      : file_(file),
        leaf_(source.field == nullptr ? 0 : source.field->column_index),
        visit_(visit) {}

  void count(const ParquetFile::Group& group);
  void flush();

 private:
  // A slot holds one value at a time, and gives it up for another.
  struct Slot {
    std::uint64_t bits;  // the integer, or the string's address
    std::uint32_t size;
    std::uint32_t repeats;
  };

  template <class Type>
  void count_as(const ParquetFile::Group& group);
  void give(Slot& slot);

  ParquetFile& file_;
  int leaf_;
  Visit visit_;
  bool holds_strings_ = false;
  std::vector<Slot> slots_;
};

}  // namespace rankfold::detail
