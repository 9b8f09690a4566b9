#pragma once

#include "rankfold/formats/shard_reader.h"

namespace rankfold::detail {

// Reads bytes in memory, such as a copy of a file's head. Bad records are ignored.
class MemoryShardReader final : ReadContext {
 public:
  MemoryShardReader(const std::string& name, std::string_view bytes, std::size_t record_limit,
                    Extent extent = {})
      : source_(bytes), shard_(name, reader_, extent, record_limit, Content::text, *this) {}

  ShardReader& shard_reader() { return shard_; }

 private:
  void advanced(std::size_t /*bytes*/) override {}
  void reject(FunctionRef<std::string()> /*describe*/) override {}
  bool reread(const std::string& /*name*/, FunctionRef<void(ShardReader&)> /*look*/) override {
    return false;
  }

  MemorySource source_;
  BufferedReader reader_{source_};
  ShardReader shard_;
};

}  // namespace rankfold::detail
