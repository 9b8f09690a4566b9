#pragma once

#include <deque>

#include "rankfold/engine/key_batch.h"
#include "rankfold/engine/key_table.h"
#include "rankfold/engine/local_pairs.h"
#include "rankfold/formats/graph/edge_list.h"
#include "rankfold/memory/public/array.h"

namespace rankfold::detail {

// Says who used a name, and about how often as an edge's target.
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
  static constexpr std::uint32_t first_value_number = 1U << 31;

  struct Epoch {
    explicit Epoch(Pool& pool) : edges(pool), weights(pool), answers(pool) {}
    // Packs the numbers into 0..table_names+values-1.
    std::size_t index_of(std::uint32_t number) const {
      return number % first_value_number + number / first_value_number * table_names;
    }
    std::size_t table_names = 0;
    std::size_t values = 0;
    Spool edges;    // pairs of 32-bit numbers
    Spool weights;  // a double for each edge, or none
    Spool answers;  // where its names were sorted
  };

  EdgeCollector(Engine& engine, bool undirected);

  void add_edge(std::string_view from, std::string_view to) override;
  bool add_numbered_edges(std::span<const std::uint32_t> names) override;
  void add_weight(double weight) override;
  void add_vertex(std::string_view name) override;
  std::size_t start_epoch();  // returns its number
  void finish();

  // For checkpoints. One rank must take back all that one call moved, in order, and before it has
  // any edges of its own.
  void move_to(LocalPairs& saved);
  void take_back(const EncodedPair& record);

  // After finish(). Collective: the different names of all ranks, within a few per cent.
  std::uint64_t estimate_names() const;
  std::uint64_t edges() const;  // this rank's, with repeats

  bool undirected() const override { return undirected_; }
  std::deque<Epoch>& epochs() { return epochs_; }
  LocalPairs& uses() { return uses_; }  // a NameUse under each name

 private:
  static constexpr std::size_t batch_size = 512;
  enum class Role : std::uint8_t { alone, source, target };
  struct Name {
    std::uint32_t number;
    std::uint32_t edges;
  };

  void push(std::string_view name, Role role);
  void number_batch();
  void note_values(std::span<const std::uint32_t> values,
                   FunctionRef<bool(std::size_t)> is_counted);
  void make_room();
  void widen_values();
  void end_epoch();
  void add_use(std::string_view name, std::size_t epoch, std::uint32_t number, std::uint64_t edges);

  Engine& engine_;
  bool undirected_;
  bool unchecked_ = false;  // the table has grown since make_room()
  KeyBatch<batch_size> batch_;
  std::array<Role, batch_size> roles_{};
  std::optional<KeyTable<Name>> table_;
  // Where names are small numbers and dense, they stand for themselves, and a bit for each is all
  // that must be touched. A name that is also in the table has two numbers, which does no harm.
  Array<std::uint64_t> used_values_;
  Array<std::uint32_t> edges_by_value_;
  std::size_t names_by_value_ = 0;
  std::uint32_t largest_value_ = 0;
  std::deque<Epoch> epochs_;
  std::size_t first_taken_back_ = 0;  // of the epochs that one move_to() saved
  LocalPairs uses_;
  std::vector<std::uint64_t> highest_hashes_ = std::vector<std::uint64_t>(1024);  // of the names
};

}  // namespace rankfold::detail
