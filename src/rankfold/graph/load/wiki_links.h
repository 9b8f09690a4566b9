#pragma once

#include <memory>

#include "rankfold/engine/local_pairs.h"
#include "rankfold/formats/graph/edge_list.h"
#include "rankfold/input/input.h"

namespace rankfold::detail {

// The links of Wikipedia's articles. They become edges only once it is known which targets exist.
class WikiLinks {
 public:
  explicit WikiLinks(Engine& engine);

  void read_wex(ShardReader& shard);
  void read_dump(ShardReader& shard);  // in MediaWiki's XML, with its redirects
  // For checkpoints. take_back() returns false for a record that is not one of these.
  void move_to(LocalPairs& saved);
  bool take_back(const EncodedPair& record);
  // Collective. `redirects` may be null.
  void resolve(Input* redirects, bool keep_missing, EdgeSink& sink);

 private:
  Engine& engine_;
  // Under a title: "" for the article itself, and the source of each link to it.
  std::unique_ptr<LocalPairs> mentions_;
  std::unique_ptr<LocalPairs> redirects_;  // of the dumps
};

}  // namespace rankfold::detail
