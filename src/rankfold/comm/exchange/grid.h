#pragma once

#include <memory>
#include <vector>

#include "rankfold/comm/public/comm.h"

namespace rankfold::detail {

// A two-dimensional grid of ranks, a node to a row, for a two-phase all-to-all. Data goes along its
// row to the receiver's column, and then along that column. That costs a second copy, but a rank
// has only a row's and a column's peers instead of P, and its messages stay large. Where nodes
// differ in size, rows run across them, and a last row that is not full sends through the row
// before it.
class Grid : Immovable {
 public:
  // Collective. Null where one step is better. A `width` above 0 forces rows of so many ranks.
  static std::shared_ptr<const Grid> choose(Comm& comm, std::size_t width);

  Grid(Comm& comm, std::vector<std::uint32_t> ranks_in_order, std::size_t width);  // collective
  ~Grid();

  MPI_Comm row() const { return row_; }  // its first width() ranks are in column order
  MPI_Comm column() const { return column_; }
  std::size_t width() const { return width_; }
  std::size_t height(std::size_t column) const {
    return (ranks_.size() - column + width_ - 1) / width_;
  }
  std::size_t rank_at(std::size_t row, std::size_t column) const {
    return ranks_[row * width_ + column];
  }
  // How many ranks send through a row. Their places go on past its width.
  std::size_t senders_in(std::size_t row) const;

  std::size_t row_peers() const { return senders_in(std::min(place_ / width_, full_rows() - 1)); }
  std::size_t column_peers() const { return height(place_ % width_); }
  bool relays() const { return place_ / width_ < full_rows(); }

 private:
  std::size_t full_rows() const { return ranks_.size() / width_; }

  std::vector<std::uint32_t> ranks_;
  std::size_t width_;
  std::size_t place_;
  MPI_Comm row_ = MPI_COMM_NULL;
  MPI_Comm column_ = MPI_COMM_NULL;
};

}  // namespace rankfold::detail
