#pragma once

#include "rankfold/formats/shard_reader.h"

namespace rankfold::detail {

// A piece of bytes in memory, such as a copy of a file's head. Bad records are passed over.
class MemoryPiece final : PieceOwner {
 public:
  MemoryPiece(const std::string& name, std::string_view bytes, std::size_t record_limit,
              Extent extent = {})
      : source_(bytes), piece_(name, reader_, extent, record_limit, Content::text, *this) {}

  Piece& piece() { return piece_; }

 private:
  void advanced(std::size_t /*bytes*/) override {}
  void reject(FunctionRef<std::string()> /*describe*/) override {}
  bool reread(const std::string& /*name*/, FunctionRef<void(Piece&)> /*look*/) override {
    return false;
  }

  MemorySource source_;
  BufferedReader reader_{source_};
  Piece piece_;
};

}  // namespace rankfold::detail
