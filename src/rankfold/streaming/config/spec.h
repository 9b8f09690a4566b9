#pragma once

#include <optional>

#include "rankfold/compress/codec.h"
#include "rankfold/input/input_plan.h"
#include "rankfold/streaming/config/arguments.h"
#include "rankfold/streaming/io/key_fields.h"

namespace rankfold::detail::streaming {

// How pairs become a child's lines, and its lines pairs.
struct Protocol {
  std::string input_separator;
  std::string output_separator;
  std::size_t key_fields = 1;
  bool reads_keys_only = false;
  bool prints_keys_only = false;
};

// A mapper, a combiner or a reducer.
struct Program {
  enum class Kind { identity, command, aggregate };
  Kind kind = Kind::identity;
  std::string role;
  std::string command;
  std::vector<std::string> argv;
  Protocol protocol;
};

// What becomes of the map tasks, or the reduce tasks, that fail.
struct Tolerance {
  std::uint64_t attempts = 1;
  std::uint64_t failed_percent = 0;
};

// What the arguments and properties ask for. Constructing it throws a UsageError for what is not
// supported.
struct Spec {
  enum class InputFormat {
    text,
    automatic,
    combined_text,
    key_value,
    n_lines,
    marked,
    sequence_file,
    sequence_file_as_text
  };

  explicit Spec(Arguments given);
  SplitPolicy split_policy(std::uint64_t input_bytes) const;

  Arguments arguments;
  Program mapper;
  std::optional<Program> combiner;
  Program reducer;
  std::uint32_t reducers;

  InputFormat input_format;
  bool enters_subdirectories;
  std::string record_delimiter;  // empty for lines
  std::string record_begin;      // these two for marked records
  std::string record_end;
  char key_value_separator;
  std::uint64_t lines_per_map;

  std::optional<KeyFields> partitioner;
  std::optional<KeyFields> comparator;
  // The input's keys pass unchanged. Where they are integers, Hadoop sorts and hashes them so.
  bool keys_keep_type;
  bool values_are_null;  // in the sort

  std::string output_separator;
  Codec output_codec = Codec::none;
  bool writes_parts;
  bool marks_success;
  std::uint64_t most_unique_values;

  bool status_matters;
  std::string reporter_prefix;
  double timeout_seconds;  // 0 for none
  Tolerance map_tolerance;
  Tolerance reduce_tolerance;

 private:
  void choose_programs();
  void choose_input();
  void choose_order();
  void choose_output();
};

}  // namespace rankfold::detail::streaming
