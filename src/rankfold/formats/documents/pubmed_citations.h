#pragma once

// PubMed revises and deletes citations in later files. Finding where each is mentioned takes only a
// search for its number, which is far quicker than parsing.

#include <map>

#include "rankfold/formats/shard_reader.h"

namespace rankfold::detail {

struct CitationMention {
  std::uint64_t pmid;
  std::uint64_t version;
  bool is_deletion;
  const char* place;
};

// In order. `xml` holds whole records.
std::vector<CitationMention> mentions_in(std::string_view xml);

// NLM numbers its files, as in pubmed25n1275.xml.gz, and a later one wins. 0 for other names.
std::uint64_t number_of_pubmed_file(std::string_view path);

// The records that a later one revises or deletes: by the hash of a stream's name, their ascending
// offsets, each as a varint of its distance from the one before.
using OutdatedCitations = std::map<std::uint64_t, std::string>;

// Those of one shard.
class OutdatedInShard {
 public:
  OutdatedInShard(const OutdatedCitations& all, const ShardReader& shard);

  bool has_none_left() const { return !next_; }
  bool contains(const char* place);  // places must ascend

 private:
  void advance();

  const ShardReader& shard_;
  std::string_view rest_;
  std::optional<std::uint64_t> next_ = 0;
};

}  // namespace rankfold::detail
