#pragma once

#include <span>
#include <vector>

#include "rankfold/engine/key_batch.h"
#include "rankfold/engine/key_table.h"
#include "rankfold/engine/pairs.h"

namespace rankfold::detail {

// The keys that one pair asks for.
class Questions : Immovable {
 public:
  static constexpr std::size_t batch_size = 512;

  explicit Questions(FunctionRef<void(KeyBatch<batch_size>&)> take) : take_(take) {}

  [[gnu::always_inline]] void add(std::string_view key) {
    if (keys_.push(key, [this] { flush(); }) + 1 == batch_size) flush();
  }
  void flush() { take_(keys_); }

 private:
  FunctionRef<void(KeyBatch<batch_size>&)> take_;
  KeyBatch<batch_size> keys_;
};

// Where each encoded value starts, in the order asked; null for a key that the table lacks.
using Answers = std::span<const char* const>;

// Collective. For each pair in order, calls `ask` and later `answer`. Segments start in `out`.
// A table that fits goes to every rank as a hash table, and the pairs stay where they are.
// Otherwise the questions are joined with it by sorting.
void look_up(Pairs& pairs, Pairs& table, LocalPairs& out,
             FunctionRef<void(const EncodedPair&, Questions&)> ask,
             FunctionRef<void(const EncodedPair&, Answers, bool has_just_asked)> answer);

}  // namespace rankfold::detail
