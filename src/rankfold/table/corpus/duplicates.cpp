// Near duplicates: LSH bands give the candidates, their sketches are compared, and connected
// components make the clusters. It avoids comparing all pairs, and so misses a few near the
// threshold.

#include "rankfold/table/corpus/duplicates.h"

#include <cmath>

#include "rankfold/base/public/hash.h"
#include "rankfold/dataset/public/accumulator.h"

namespace rankfold::detail {
namespace {

double share_missed(Bands bands, double similarity) {
  return std::pow(1 - std::pow(similarity, static_cast<double>(bands.width)),
                  static_cast<double>(bands.count));
}

// The widest that find 19 in 20 pairs at the threshold, and all but one in 1,000 at 0.1 above it.
Bands bands_for(double threshold) {
  constexpr std::size_t most = 32;
  for (std::size_t width = MinHash::size / most;; --width) {
    for (Bands bands{1, width}; bands.count <= most; ++bands.count) {
      if (share_missed(bands, threshold) <= 0.05 &&
          share_missed(bands, std::min(1.0, threshold + 0.1)) <= 0.001)
        return bands;
    }
    if (width == 1) return {most, 1};
  }
}

Duplicates exact_duplicates(const Fingerprints& documents) {
  const auto by_hash = [](Nothing, const std::pair<Fingerprint, Position>& placed, auto& emit) {
    if (!placed.first.hashes.empty()) emit(placed.first.hashes, placed.second);
  };
  const auto after_first = [](const std::string&, auto& positions, auto& emit) {
    std::optional<Position> first;
    for (const Position position : positions)
      first ? emit(position, *first) : void(first = position);
  };
  return documents.with_positions()
      .group<std::string, Position>(by_hash)
      .reduce<Position, Position>(after_first);
}

// Verifies the candidates of one LSH bucket, and emits a spanning forest of the similar pairs. To
// stay linear, it compares each with at most 512 earlier ones: the first 256 and the last 256.
class BucketVerifier {
 public:
  explicit BucketVerifier(double threshold) : threshold_(threshold) {}

  void start() {
    earlier_ones_.clear();
    seen_ = 0;
  }

  // In order of position. Calls `link(position, earlier)`.
  template <class Link>
  void add(Position position, const MinHash::Sketch& sketch, Link link) {
    Position cluster = position;
    bool is_copy = false;
    for (const Earlier& other : earlier_ones_) {
      if (other.cluster == cluster) continue;
      const double similarity = MinHash::similarity(sketch, other.sketch);
      if (similarity < threshold_) continue;
      const auto [earlier, later] =
          std::pair<Position, Position>(std::minmax(cluster, other.cluster));
      link(later, earlier);
      if (later != position) rename(later, earlier);
      cluster = earlier;
      is_copy = similarity == 1;
      if (is_copy) break;  // it is like all that the other is like
    }
    if (is_copy) return;
    if (earlier_ones_.size() < 2 * each_end) earlier_ones_.emplace_back();
    earlier_ones_[seen_ < each_end ? seen_ : each_end + seen_ % each_end] = {cluster, sketch};
    ++seen_;
  }

 private:
  static constexpr std::size_t each_end = 256;
  struct Earlier {
    Position cluster;  // its first, as far as is known here
    MinHash::Sketch sketch;
  };

  void rename(Position from, Position to) {
    for (Earlier& one : earlier_ones_) one.cluster = one.cluster == from ? to : one.cluster;
  }

  double threshold_;
  std::vector<Earlier> earlier_ones_;
  std::size_t seen_ = 0;
};

// Connected components by large and small stars (Kiveris and others, 2014). Each round is two
// sorts, which can spill, and the rounds grow with the logarithm of a chain's length. A link leads
// from a later document to an earlier one.
Duplicates clusters_of(Engine& engine, Duplicates links) {
  const auto symmetrize = [](Position later, Position earlier, auto& emit) {
    emit(later, earlier);
    emit(earlier, later);
  };
  // A document's earlier neighbours, and itself, go to the first of those.
  const auto small_star = [](Position document, auto& neighbours, auto& emit) {
    std::optional<Position> first;
    Position last = document;
    for (const Position neighbour : neighbours) {
      if (neighbour != last)
        first ? emit(neighbour, *first) : emit(document, first.emplace(neighbour));
      last = neighbour;
    }
  };
  while (true) {
    Accumulator<std::uint64_t> not_in_star(engine, 0, std::plus{});
    // Its later neighbours go to its first neighbour, if that comes before it.
    const auto large_star = [&](Position document, auto& neighbours, auto& emit) {
      Position first = document;
      Position last = document;
      for (const Position neighbour : neighbours) {
        if (neighbour == last) continue;
        *not_in_star += first < document ? 1U : 0U;
        first = std::min(first, neighbour);
        if (neighbour > document) emit(neighbour, first);
        last = neighbour;
      }
    };
    links = links.group<Position, Position>(symmetrize, {.sort_values = true})
                .reduce<Position, Position>(large_star);
    if (not_in_star.total() == 0) return links;
    links = links.group<Position, Position>(each_pair, {.sort_values = true})
                .reduce<Position, Position>(small_star);
  }
}

// Documents with an equal band form a bucket, whose first document is its leader. Each candidate
// sends its sketch once to each of its leaders, and the sketches are compared there. So a document
// that is like no other moves only the hashes of its bands.
Duplicates near_duplicates(Engine& engine, const Fingerprints& documents, double threshold) {
  const auto by_band = [](Nothing, const std::pair<Fingerprint, Position>& placed, auto& emit) {
    const std::string& fingerprint = placed.first.hashes;
    for (std::size_t at = MinHash::size; at < fingerprint.size(); at += sizeof(std::uint64_t))
      emit(load<std::uint64_t>(&fingerprint[at]), placed.second);
  };
  const auto name_leader = [](std::uint64_t, auto& positions, auto& emit) {
    Position first = 0;
    std::uint64_t count = 0;
    for (const Position position : positions) {
      if (count == 0) first = position;
      if (count == 1) emit(first, first);
      if (count++ > 0) emit(position, first);
    }
  };
  const auto leaders =
      documents.with_positions().group<std::uint64_t, Position>(by_band).reduce<Position, Position>(
          name_leader);

  using Candidate = std::pair<Position, std::string>;  // with its sketch
  std::optional<std::pair<Position, Position>> last;
  const auto send_sketch = [&](Nothing, const Fingerprint& document, Position position,
                               Position leader, auto& emit) {
    if (last != std::pair(position, leader))
      emit(leader, std::pair(position, std::string_view(document.hashes).substr(0, MinHash::size)));
    last = {position, leader};
  };
  BucketVerifier verifier(threshold);
  const auto compare = [&](Position, auto& candidates, auto& emit) {
    verifier.start();
    for (const auto& [position, sketch] : candidates)
      verifier.add(position, load<MinHash::Sketch>(sketch.data()),
                   [&](Position later, Position earlier) { emit(later, earlier); });
  };
  return clusters_of(engine, documents.at_positions<Position, Candidate>(leaders, send_sketch)
                                 .group<Position, Candidate>(each_pair)
                                 .reduce<Position, Position>(compare));
}

}  // namespace

DuplicateFinder::DuplicateFinder(const Deduplication& deduplication)
    : threshold_(deduplication.near),
      hasher_(deduplication.ngrams.value_or(5)),
      bands_(bands_for(threshold_.value_or(1))) {}

// For equal texts, a hash of 128 bits. For near ones, the sketch, and then a hash of each band.
void DuplicateFinder::append_hashes(std::string_view text, std::string& hashes) {
  const auto append = [&](const auto& value) { hashes += bytes_of(&value); };
  if (!threshold_) return append(long_hash(text));
  const MinHash::Signature& signature = hasher_.sign(text);
  append(MinHash::sketch_of(signature));
  for (std::size_t band = 0; band < bands_.count; ++band)
    append(hash_bytes(bytes_of(&signature[band * bands_.width], bands_.width)) + band);
}

Duplicates DuplicateFinder::find(Engine& engine, const Fingerprints& documents) const {
  return threshold_ ? near_duplicates(engine, documents, *threshold_) : exact_duplicates(documents);
}

}  // namespace rankfold::detail
