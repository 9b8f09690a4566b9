#pragma once

// Hadoop's SequenceFile, version 6. A shard starts and stops at sync marks.

#include "rankfold/compress/codec.h"
#include "rankfold/formats/shard_reader.h"

namespace rankfold::detail {

bool looks_like_sequence_file(const ShardReader& shard);

class SequenceFile {
 public:
  explicit SequenceFile(ShardReader& shard);  // reads the header

  // As writable.h names them.
  const std::string& key_type() const { return key_type_; }
  const std::string& value_type() const { return value_type_; }

  // Gives each key and value, still serialized. A BadRecord from `visit` rejects that record.
  using Visit = FunctionRef<void(std::string_view key, std::string_view value)>;
  void read(Visit visit);

 private:
  void read_header();
  void read_record(Visit visit);
  void read_block(Visit visit);
  void give(Visit visit, std::string_view key, std::string_view value);
  std::string_view take(std::int64_t count);
  std::int64_t take_variable_integer();
  std::string_view inflate(std::string_view compressed, Bytes& into) const;

  ShardReader& shard_;
  std::string key_type_;
  std::string value_type_;
  Codec codec_ = Codec::none;
  bool in_blocks_ = false;
  std::string mark_;
  std::uint64_t data_start_ = 0;
  std::uint64_t record_start_ = 0;
  std::array<Bytes, 4> buffers_;
};

}  // namespace rankfold::detail
