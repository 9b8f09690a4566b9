#pragma once

#include "rankfold/engine/sorter.h"
#include "rankfold/table/decimal.h"

namespace rankfold::detail {

// The middle of one group's numbers. Those that do not fit in `memory` are sorted through scratch
// space.
class MedianFinder {
 public:
  MedianFinder(Engine& engine, std::size_t memory)
      : engine_(engine), memory_(memory), lease_(engine.pool) {}

  void add(std::string_view doubles);
  void add(Number::Key key);
  // The middle two, or the middle one twice. It is then empty again.
  std::optional<std::pair<Number::Key, Number::Key>> take();

 private:
  void start_sorting();

  Engine& engine_;
  std::size_t memory_;
  Lease lease_;
  std::vector<double> held_;
  std::unique_ptr<Sorter> sorter_;
  std::uint64_t sorted_ = 0;
  Bytes key_;
};

}  // namespace rankfold::detail
