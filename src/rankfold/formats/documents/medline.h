#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "rankfold/formats/shard_reader.h"

namespace rankfold::detail {

// One article in JSON at a time.
class MedlineArticle : Immovable {
 public:
  explicit MedlineArticle(Piece& piece);
  ~MedlineArticle();

  void parse(std::string_view text);  // in the piece's view; throws a BadRecord

  // Its abstract; empty if it has none.
  void abstract(std::string& text) const;

 private:
  struct Parsed;
  Piece& piece_;
  std::unique_ptr<Parsed> parsed_;
};

}  // namespace rankfold::detail
