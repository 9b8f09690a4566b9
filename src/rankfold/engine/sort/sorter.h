#pragma once

#include <deque>
#include <memory>
#include <vector>

#include "rankfold/base/public/integers.h"
#include "rankfold/engine/engine.h"
#include "rankfold/memory/spool.h"

namespace rankfold::detail {

// Sorts one rank's records by the bytes of their keys. Equal keys keep their order of adding.
// What exceeds `memory` goes through sorted runs and a merge.
class Sorter : Immovable {
 public:
  Sorter(Engine& engine, std::size_t memory);
  ~Sorter();

  void add(std::string_view key, std::string_view value);
  void add_all(std::string_view records);
  std::uint64_t added() const { return added_; }
  std::uint64_t bytes_of_values() const { return value_bytes_; }  // that were added
  // After the first call nothing more can be added, until next() has returned false.
  // A record stays valid until the next call.
  bool next(EncodedPair& record);

 private:
  class Merge;

  std::span<Uint128> entries() const;
  template <class Write>
  void add(std::string_view key, std::size_t most, Write write);
  void make_room(std::size_t bytes);
  void sort_entries();
  bool next_in_memory(EncodedPair& record);
  void write_run();
  void merge_excess_runs(std::size_t fan_in);
  void start_reading();

  Engine& engine_;
  // Pairs fill it from the front, and their entries from the back.
  Mapping memory_;
  Lease lease_;
  std::size_t memory_bytes_;
  std::size_t record_bytes_ = 0;
  std::size_t count_ = 0;
  std::uint64_t added_ = 0;
  std::uint64_t value_bytes_ = 0;
  std::size_t largest_record_ = 0;
  bool reading_ = false;
  std::size_t position_ = 0;
  std::vector<std::unique_ptr<Spool>> runs_;
  std::unique_ptr<Merge> merge_;
};

}  // namespace rankfold::detail
