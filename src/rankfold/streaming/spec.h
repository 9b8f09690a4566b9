#pragma once

#include <optional>

#include "rankfold/compress/codec.h"
#include "rankfold/streaming/arguments.h"
#include "rankfold/streaming/key_fields.h"

namespace rankfold::detail::streaming {

// How pairs become a child's lines, and its lines pairs.
struct Protocol {
  std::string input_separator;
  std::string output_separator;
  std::size_t key_fields = 1;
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

// What the arguments and properties ask for. Constructing it throws a UsageError for what is not
// supported.
struct Spec {
  enum class InputFormat { text, key_value, n_lines, sequence_file };

  explicit Spec(Arguments given);
  std::uint64_t split_bytes(std::uint64_t input_bytes) const;

  Arguments arguments;
  Program mapper;
  std::optional<Program> combiner;
  Program reducer;
  std::uint32_t reducers;

  InputFormat input_format;
  bool mapper_ignores_key;
  char key_value_separator;
  std::uint64_t lines_per_map;

  std::optional<KeyFields> partitioner;
  std::optional<KeyFields> comparator;
  bool keys_are_offsets;  // Hadoop then sorts and hashes them as numbers

  std::string output_separator;
  Codec output_codec = Codec::none;
  bool status_matters;
  std::uint64_t most_unique_values;
};

}  // namespace rankfold::detail::streaming
