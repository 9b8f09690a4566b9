#pragma once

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

  // A print is the sketch, and then a hash of each band.
  void print(const MinHash::Signature& signature, std::string& to) const {
    append_bytes(to, MinHash::sketch_of(signature));
    for (std::size_t band = 0; band < count; ++band) {
      const auto* const start = reinterpret_cast<const char*>(&signature[band * width]);
      append_bytes(to, hash_bytes({start, width * sizeof signature[0]}) + band);
    }
  }
};

}  // namespace jobs
