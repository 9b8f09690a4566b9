#pragma once

#include <set>
#include <string_view>

namespace rankfold::detail {

// The section of a Layout for JSON.
struct JsonLayout {
  static constexpr std::string_view section = "json";

  int depth = -1;                      // of brackets, at which records lie; -1 if each is a line
  std::set<std::size_t> loose_fields;  // that the first records do not have exactly as named
  std::set<std::size_t> fields_in_any_case;  // that they have in several cases, one at a time

  bool has_record_per_line() const { return depth < 0; }

  template <class Archive>
  void serialize(Archive& archive, unsigned /*version*/) {
    archive& depth& loose_fields& fields_in_any_case;
  }
};

}  // namespace rankfold::detail
