#pragma once

#include "text/dedup/documents.h"

namespace jobs {

// Compares the candidates that come to one place, and gives enough links to join those that are
// alike. Each is compared with the first 256 and with the last 256, so the time is linear.
class Meeting {
 public:
  explicit Meeting(double threshold) : threshold_(threshold) {}

  void start() {
    held_.clear();
    seen_ = 0;
  }

  // In order of position. Calls `link(position, earlier)`.
  template <class Link>
  void add(Position position, const MinHash::Sketch& sketch, Link link) {
    Position cluster = position;
    bool is_copy = false;
    for (const Held& other : held_) {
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
    if (held_.size() < 2 * each_end) held_.emplace_back();
    held_[seen_ < each_end ? seen_ : each_end + seen_ % each_end] = {cluster, sketch};
    ++seen_;
  }

 private:
  static constexpr std::size_t each_end = 256;
  struct Held {
    Position cluster;  // its first, as far as is known here
    MinHash::Sketch sketch;
  };

  void rename(Position from, Position to) {
    for (Held& one : held_) one.cluster = one.cluster == from ? to : one.cluster;
  }

  double threshold_;
  std::vector<Held> held_;
  std::size_t seen_ = 0;
};

}  // namespace jobs
