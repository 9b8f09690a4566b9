#pragma once

#include <optional>

#include "rankfold/columns/decimal.h"
#include "rankfold/engine/sort/sorter.h"

namespace rankfold::detail {

// The middle of one group's numbers. Those that do not fit in `memory` are sorted through scratch
// space.
class MedianFinder {
 public:
  MedianFinder(Engine& engine, std::size_t memory)
      : engine_(engine), memory_(memory), lease_(engine.pool) {}

  // The double whose shortest decimal form is the number, if it is quick to find. Those are quicker
  // to hold and to order.
  static std::optional<double> as_double(const Decimal& number) {
    constexpr Int128 round_trips_below = 1'000'000'000'000'000;
    if (number.digits >= round_trips_below || number.digits <= -round_trips_below ||
        static_cast<std::uint32_t>(number.scale) >= powers_of_ten.size())
      return std::nullopt;
    return static_cast<double>(static_cast<std::int64_t>(number.digits)) /
           static_cast<double>(powers_of_ten[static_cast<std::size_t>(number.scale)]);
  }

  void add_doubles(std::string_view doubles);
  void add(const Decimal& number);
  // It is then empty again.
  std::optional<Decimal> take();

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
