#pragma once

#include "rankfold/engine/engine.h"
#include "rankfold/input/input.h"
#include "rankfold/table/plan.h"

namespace rankfold::detail {

// What the start of a table's first file shows.
struct Heading {
  Origin origin;
  std::vector<std::string> names;  // for JSON, those of the first records
  std::string file;                // empty if all are

  template <class Archive>
  void serialize(Archive& archive, unsigned /*version*/) {
    archive& origin& names& file;
  }
};

// Both are collective. The fields help to tell a header.
Heading look_at_heading(Input& input, const TableFormat& format, const std::vector<Field>& fields);
// The members of all records, in the order of their first appearance.
std::vector<std::string> all_json_names(Engine& engine, Input& input, const TableFormat& format,
                                        const Field& any_field);

std::vector<std::string> names_in(const PieceOfTable& table);  // none if it does not tell
std::size_t width_of(const PieceOfTable& delimited);

}  // namespace rankfold::detail
