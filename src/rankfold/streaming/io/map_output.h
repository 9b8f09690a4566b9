#pragma once

#include "rankfold/engine/shuffle.h"
#include "rankfold/engine/sort/sorter.h"
#include "rankfold/streaming/io/pair_format.h"

namespace rankfold::detail::streaming {

// Takes one attempt's pairs through the combiner to the ranks that will reduce them. With
// `holds_back`, none is sent before finish() has run the combiner to its end.
class MapOutput final : public PairSink {
 public:
  // What the attempts of one rank share.
  struct ShuffleTarget {
    std::uint64_t map_tasks;
    PairFormat format;
    Shuffle& shuffle;
    Sorter& uncombined;
  };

  MapOutput(ShuffleTarget& target, TaskAttempt& task, std::uint64_t number, bool holds_back);

  void add(std::string_view key, std::string_view value) override;
  void add_numbered(std::int64_t key, std::string_view value) override;
  void finish() override;

 private:
  class Combined;

  template <class Write>
  void send(std::uint32_t partition, Write&& write);
  void combine();

  ShuffleTarget& target_;
  TaskAttempt& task_;
  const Spec& spec_;
  std::uint64_t number_;
  std::uint32_t ranks_;
  std::uint64_t emitted_ = 0;
  Bytes encoded_;
  std::optional<Spool> held_;
};

}  // namespace rankfold::detail::streaming
