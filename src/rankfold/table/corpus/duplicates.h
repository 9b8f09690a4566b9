#pragma once

// The search for exact and near duplicates, among the fingerprints of documents.

#include "rankfold/dataset/public/dataset.h"
#include "rankfold/table/public/cleaning.h"
#include "rankfold/text/public/min_hash.h"

namespace rankfold::detail {

// A document is known by its position in the input.
using Position = std::uint64_t;

// All that is kept of a document between the stages.
struct Fingerprint {
  std::uint64_t bytes = 0;  // of its text
  std::string id;
  std::string hashes;  // what it is compared by; empty if it has no text

  template <class Archive>
  void serialize(Archive& archive, unsigned /*version*/) {
    archive& bytes& id& hashes;
  }
};
using Fingerprints = Dataset<Nothing, Fingerprint>;

// Each document that is not the first of its cluster, with that one.
using Duplicates = Dataset<Position, Position>;

// Documents are candidates if their signatures agree throughout one band.
struct Bands {
  std::size_t count;
  std::size_t width;
};

class DuplicateFinder {
 public:
  explicit DuplicateFinder(const Deduplication& deduplication);

  void append_hashes(std::string_view text, std::string& hashes);
  Duplicates find(Engine& engine, const Fingerprints& documents) const;  // collective

 private:
  std::optional<double> threshold_;
  MinHash hasher_;
  Bands bands_;
};

}  // namespace rankfold::detail
