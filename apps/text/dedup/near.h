#pragma once

// Near duplicates: LSH bands give the candidates, their sketches are compared, and connected
// components make the clusters. It avoids comparing all pairs, and so misses a few near the
// threshold.

#include <cmath>

#include "text/dedup/documents.h"

namespace jobs {

// Documents are candidates if their signatures agree throughout one band.
struct Bands {
  std::size_t count;
  std::size_t width;

  // The widest that find 19 in 20 pairs at the threshold, and all but one in 1,000 at 0.1 above it.
  static Bands for_threshold(double threshold) {
    constexpr std::size_t most = 32;
    for (std::size_t width = MinHash::size / most;; --width) {
      for (Bands bands{1, width}; bands.count <= most; ++bands.count) {
        if (bands.misses(threshold) <= 0.05 &&
            bands.misses(std::min(1.0, threshold + 0.1)) <= 0.001)
          return bands;
      }
      if (width == 1) return {most, 1};
    }
  }

  double misses(double similarity) const {
    return std::pow(1 - std::pow(similarity, static_cast<double>(width)),
                    static_cast<double>(count));
  }

  // A fingerprint is the sketch, and then a hash of each band.
  void fingerprint(const MinHash::Signature& signature, std::string& to) const {
    append_bytes(to, MinHash::sketch_of(signature));
    for (std::size_t band = 0; band < count; ++band) {
      const auto* const start = reinterpret_cast<const char*>(&signature[band * width]);
      append_bytes(to, hash_bytes({start, width * sizeof signature[0]}) + band);
    }
  }
};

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
inline Duplicates clusters_of(Job& job, Duplicates links) {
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
    Accumulator<std::uint64_t> not_in_star(job.engine(), 0, std::plus{});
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
inline Duplicates near_duplicates(Job& job, const Documents& documents, double threshold) {
  const auto by_band = [](Nothing, const std::pair<Document, Position>& placed, auto& emit) {
    const std::string& fingerprint = placed.first.fingerprint;
    for (std::size_t at = MinHash::size; at < fingerprint.size(); at += sizeof(std::uint64_t))
      emit(bytes_at<std::uint64_t>(fingerprint, at), placed.second);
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
  const auto send_sketch = [&](Nothing, const Document& document, Position position,
                               Position leader, auto& emit) {
    if (last != std::pair(position, leader))
      emit(leader,
           std::pair(position, std::string_view(document.fingerprint).substr(0, MinHash::size)));
    last = {position, leader};
  };
  BucketVerifier verifier(threshold);
  const auto compare = [&](Position, auto& candidates, auto& emit) {
    verifier.start();
    for (const auto& [position, sketch] : candidates)
      verifier.add(position, bytes_at<MinHash::Sketch>(sketch, 0),
                   [&](Position later, Position earlier) { emit(later, earlier); });
  };
  return clusters_of(job, documents.at_positions<Position, Candidate>(leaders, send_sketch)
                              .group<Position, Candidate>(each_pair)
                              .reduce<Position, Position>(compare));
}

}  // namespace jobs
