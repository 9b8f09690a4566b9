#pragma once

#include <bit>

#include "rankfold/graph/layout/bits.h"
#include "rankfold/memory/public/array.h"

namespace rankfold {

// Places that wait for LocalGraph::work_off(), each at most once at a time.
class Worklist : Immovable {
 public:
  // Depth first suits a plain search, since it stays in the cache and soon reaches other ranks.
  enum class Kind { first_in_first_out, last_in_first_out };

  Worklist(detail::Pool& pool, std::size_t vertices, std::size_t places, Kind kind)
      : vertices_(vertices),
        is_stack_(kind == Kind::last_in_first_out),
        is_waiting_(pool, places / 64 + 1),
        own_(pool, vertices + 1),
        ghosts_(pool, places - vertices) {}

  void add(std::size_t place) {
    const auto number = static_cast<std::uint32_t>(place);
    if (detail::set_bit(is_waiting_.data(), number)) return;
    if (place >= vertices_) return void(ghosts_[ghost_count_++] = number);
    own_[end_] = number;
    end_ = end_ == vertices_ ? 0 : end_ + 1;
  }

  // For prefetching in a visit: the vertex whose turn comes so many later, or else any.
  std::size_t upcoming(std::size_t ahead) const {
    return std::min<std::size_t>(own_[std::min(begin_ + ahead, vertices_)], vertices_ - 1);
  }

 private:
  friend class LocalGraph;

  bool has_own() const { return begin_ != end_; }
  std::uint32_t take_own() {
    if (is_stack_) return taken(own_[--end_]);
    return taken(own_[std::exchange(begin_, begin_ == vertices_ ? 0 : begin_ + 1)]);
  }
  // Many come in order, so that their values are read in order on both ranks.
  template <class Visit>
  void take_ghosts(Visit visit) {
    const std::span some = ghosts_.span().first(std::exchange(ghost_count_, 0));
    if (some.size() < is_waiting_.size()) {
      for (const std::uint32_t ghost : some) visit(taken(ghost));
      return;
    }
    std::uint64_t of_ghosts = ~std::uint64_t{0} << vertices_ % 64;
    for (std::size_t word = vertices_ / 64; word < is_waiting_.size(); ++word) {
      std::uint64_t bits = is_waiting_[word] & std::exchange(of_ghosts, ~std::uint64_t{0});
      for (is_waiting_[word] ^= bits; bits != 0; bits &= bits - 1)
        visit(64 * word + static_cast<std::size_t>(std::countr_zero(bits)));
    }
  }
  std::uint32_t taken(std::uint32_t place) {
    is_waiting_[place / 64] &= ~(std::uint64_t{1} << place % 64);
    return place;
  }

  std::size_t vertices_;
  bool is_stack_;
  Array<std::uint64_t> is_waiting_;
  Array<std::uint32_t> own_;  // a ring
  Array<std::uint32_t> ghosts_;
  std::size_t begin_ = 0;
  std::size_t end_ = 0;
  std::size_t ghost_count_ = 0;
};

}  // namespace rankfold
