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
  explicit MedlineArticle(ShardReader& shard);
  ~MedlineArticle();

  void parse(std::string_view text);  // in the shard's view; throws a BadRecord

  // Its abstract; empty if it has none.
  void abstract(std::string& text) const;

 private:
  struct ParsedJson;
  ShardReader& shard_;
  std::unique_ptr<ParsedJson> parsed_;
};

}  // namespace rankfold::detail
