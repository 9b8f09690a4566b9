#pragma once

#include <deque>

#include "rankfold/formats/edge_list.h"
#include "rankfold/mapreduce/key_batch.h"
#include "rankfold/mapreduce/key_table.h"
#include "rankfold/mapreduce/records.h"

namespace rankfold {

// Says who used a name, and how often as an edge's target.
struct NameUse {
  std::uint32_t rank;
  std::uint32_t epoch;
  std::uint32_t number;
  std::uint64_t edges;

  template <class Archive>
  void serialize(Archive& archive, unsigned /*version*/) {
    archive& rank& epoch& number& edges;
  }
};

// Numbers the names in one rank's edges, so that each edge is eight bytes and each name travels
// once. When its table is full a new epoch starts, with new numbers, so memory stays bounded.
class EdgeCollector final : public EdgeSink {
 public:
  struct Epoch {
    explicit Epoch(Pool& pool) : edges(pool), answers(pool) {}
    std::size_t names = 0;
    Spool edges;    // pairs of 32-bit numbers
    Spool answers;  // for number_vertices()
  };

  EdgeCollector(Engine& engine, bool undirected);

  void add_edge(std::string_view from, std::string_view to) override;
  void add_vertex(std::string_view name) override;
  void finish();

  bool undirected() const { return undirected_; }
  std::deque<Epoch>& epochs() { return epochs_; }
  Records& uses() { return uses_; }  // a NameUse under each name

 private:
  static constexpr std::size_t batch_size = 512;
  enum class Role : std::uint8_t { alone, source, target };
  struct Name {
    std::uint32_t number;  // from 1, so that 0 is none
    std::uint32_t edges;
  };

  void push(std::string_view name, Role role);
  void number_batch();
  void make_room();
  void end_epoch();

  Engine& engine_;
  bool undirected_;
  bool unchecked_ = false;  // the table has grown since make_room()
  KeyBatch<batch_size> batch_;
  std::array<Role, batch_size> roles_{};
  std::optional<KeyTable<Name>> table_;
  // Where names are small numbers and dense, an array takes over from the table. A name that is
  // in both has two numbers, which does no harm.
  Array<Name> by_value_;
  std::uint32_t largest_value_ = 0;
  std::uint32_t names_ = 0;  // in this epoch
  std::deque<Epoch> epochs_;
  Records uses_;
};

}  // namespace rankfold
