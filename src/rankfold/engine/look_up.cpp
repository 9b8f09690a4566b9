// Dataset::look_up: a broadcast hash join if the table fits, and otherwise a sort-merge join whose
// answers are sorted back into the order of the pairs.

#include "rankfold/engine/look_up.h"

#include "rankfold/base/public/integers.h"
#include "rankfold/base/public/sizes.h"
#include "rankfold/base/raw_bytes.h"
#include "rankfold/base/require.h"
#include "rankfold/comm/agreement.h"
#include "rankfold/encoding/key_codec.h"
#include "rankfold/engine/join_index.h"
#include "rankfold/engine/sort/sample_sort.h"

namespace rankfold::detail {
namespace {

using Ask = FunctionRef<void(const EncodedPair&, Questions&)>;
using GiveAnswers = FunctionRef<void(const EncodedPair&, Answers, bool)>;

[[noreturn]] void refuse_repeated_key() {
  throw Error("look_up() needs a table whose keys all differ; use join() for keys that repeat");
}

void by_hashing(Pairs& pairs, Pairs& table, LocalPairs& out, Ask ask, GiveAnswers answer) {
  const JoinIndex index(table.own(Order::any));
  if (index.has_repeated_keys()) refuse_repeated_key();
  std::vector<const char*> found;
  const auto find = [&](KeyBatch<Questions::batch_size> & asked) __attribute__((flatten)) {
    std::array<std::uint64_t, Questions::batch_size> hashes;
    for (std::size_t i = 0; i < asked.size(); ++i) hashes[i] = index.start(asked[i]);
    for (std::size_t i = 0; index.is_large() && i < asked.size(); ++i) index.approach(hashes[i]);
    asked.pass_on([&](std::size_t i, const PackedKey& key) {
      const char*& value = found.emplace_back();
      index.find(key.view(), hashes[i],
                 [&](std::string_view bytes) { return value = bytes.data(), false; });
    });
  };
  Questions questions(find);
  pairs.own(Order::needed).scan(Spool::Reader::keep, out, [&](const EncodedPair& pair) {
    found.clear();
    ask(pair, questions);
    questions.flush();
    answer(pair, found, true);
  });
}

// A pair's segment and its number there, and then 0 for the pair itself or a question's number.
constexpr std::size_t pair_place_bytes = 12;
constexpr std::size_t place_bytes = 16;

// Each pair, followed by the answers to its questions, as encoded optionals.
std::unique_ptr<Sorter> pairs_with_answers(Pairs& pairs, Pairs& table, Ask ask) {
  Engine& engine = pairs.engine();
  LocalPairs placed(engine);
  auto asked = std::make_unique<LocalPairs>(engine);
  asked->start_own_segment();
  std::uint64_t number = 0;
  std::uint32_t question = 0;
  Bytes place;
  const auto next_place = [&] {
    place.clear();
    append_big_endian(place, placed.segment(), 4);
    append_big_endian(place, number, 8);
    append_big_endian(place, question++, 4);
    return place.view();
  };
  const auto keep = [&](KeyBatch<Questions::batch_size>& keys) {
    keys.pass_on(
        [&](std::size_t, const PackedKey& key) { asked->add_raw(key.view(), next_place()); });
  };
  Questions questions(keep);
  pairs.own(Order::needed).scan(Spool::Reader::keep, placed, [&](const EncodedPair& pair) {
    ++number;
    question = 0;
    placed.add_raw(next_place(), pair.whole);
    ask(pair, questions);
    questions.flush();
  });
  Pairs by_key(std::move(asked), Pairs::State::in_order, table.has_text_keys());
  const auto answered = joined(by_key, table, {.keeps_left = true});
  if (placed.segments().empty()) placed.start_own_segment();
  Observer no_observer;
  answered->scan(Spool::Reader::drain, no_observer, [&](const EncodedPair& pair) {
    placed.add_raw(pair.value.substr(0, place_bytes), pair.value.substr(place_bytes));
  });
  return sample_sort(placed, [](std::string_view) { return Together{pair_place_bytes}; });
}

void check_keys_differ(Pairs& table) {
  LocalPairs keys(table.engine());
  table.own(Order::any).scan(Spool::Reader::keep, keys, [&](const EncodedPair& pair) {
    keys.add_raw(pair.key, "");
  });
  const auto sorter = sample_sort(keys, equal_keys_together);
  std::optional<std::string> last;
  for (EncodedPair next; sorter->next(next); last = next.key) {
    if (last == next.key) refuse_repeated_key();
  }
}

void by_sorting(Pairs& pairs, Pairs& table, LocalPairs& out, Ask ask, GiveAnswers answer) {
  Comm& comm = pairs.engine().comm;
  if (table.state() == Pairs::State::in_order) check_keys_differ(table);
  const auto sorter = pairs_with_answers(pairs, table, ask);
  const auto local = comm.agreement().forbid_collectives();
  out.start_own_segment();
  std::string pair;
  std::string values;
  std::vector<std::size_t> starts;
  std::vector<const char*> found;
  EncodedPair next;
  for (bool more = sorter->next(next); more;) {
    pair = next.value;
    values.clear();
    starts.clear();
    for (more = sorter->next(next); more && load<std::uint32_t>(&next.key[pair_place_bytes]) != 0;
         more = sorter->next(next)) {
      starts.push_back(values.size());
      values += next.value;
    }
    found.clear();
    for (const std::size_t start : starts)
      found.push_back(values[start] != 0 ? values.data() + start + 1 : nullptr);
    answer(pair_at(pair.data()), found, false);
  }
}

}  // namespace

void look_up(Pairs& pairs, Pairs& table, LocalPairs& out, Ask ask, GiveAnswers answer) {
  Engine& engine = pairs.engine();
  require(&engine == &table.engine(), "both datasets belong to one job");
  const Phase phase(engine.report, "look up");
  pairs.own(Order::needed);
  JoinIndex::fits(table.own(Order::any)) ? by_hashing(pairs, table, out, ask, answer)
                                         : by_sorting(pairs, table, out, ask, answer);
}

}  // namespace rankfold::detail
