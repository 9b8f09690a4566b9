#include "rankfold/engine/look_up.h"

#include "rankfold/base/public/integers.h"
#include "rankfold/base/public/sizes.h"
#include "rankfold/base/raw_bytes.h"
#include "rankfold/base/require.h"
#include "rankfold/comm/agreement.h"
#include "rankfold/encoding/key_codec.h"
#include "rankfold/engine/sample_sort.h"
#include "rankfold/memory/shares.h"

namespace rankfold::detail {
namespace {

using Ask = FunctionRef<void(const EncodedPair&, Questions&)>;
using GiveAnswers = FunctionRef<void(const EncodedPair&, Answers, bool)>;

// A short value lies in its slot, so that finding it takes one cache miss and not two.
struct FoundValue {
  std::array<char, 7> bytes;  // the value, or where it starts in the table's pairs
  bool is_short;
};
using LookUpTable = KeyTable<FoundValue>;

[[noreturn]] void refuse_repeated_key() {
  throw Error("look_up() needs a table whose keys all differ; use join() for keys that repeat");
}

void by_hashing(Pairs& pairs, Pairs& table, std::uint64_t size, LocalPairs& out, Ask ask,
                GiveAnswers answer) {
  Engine& engine = pairs.engine();
  const std::string entries = pairs_of_all_ranks(table, Order::any);
  const Lease lease(engine.pool, entries.size());
  LookUpTable hashed(engine.pool, 0, std::bit_ceil(2 * size + 8));
  KeyBatch<Questions::batch_size> keys;
  std::array<FoundValue, Questions::batch_size> values{};
  const auto insert = [&] {
    keys.look_up(hashed, [&](std::size_t i, const PackedKey& key, LookUpTable::Slot& slot) {
      if (!slot.key.empty()) refuse_repeated_key();
      hashed.fill(slot, key, values[i]);
    });
  };
  for_each_pair(entries, [&](const EncodedPair& entry) {
    FoundValue& value = values[keys.push(entry.key, insert)];
    value.is_short = entry.value.size() <= value.bytes.size();
    if (value.is_short) {
      entry.value.copy(value.bytes.data(), value.bytes.size());
    } else {
      store(value.bytes.data(), narrow<std::uint32_t>(entry.value.data() - entries.data()));
    }
    if (keys.size() == Questions::batch_size) insert();
  });
  insert();

  std::vector<const char*> found;
  const auto find = [&](KeyBatch<Questions::batch_size>& asked) {
    found.resize(found.size() + asked.size());
    const char** const to = found.data() + found.size() - asked.size();
    asked.look_up(hashed, [&](std::size_t i, const PackedKey&, const LookUpTable::Slot& slot) {
      const char* const bytes = slot.value.bytes.data();
      if (slot.key.empty()) return;
      to[i] = slot.value.is_short ? bytes : entries.data() + load<std::uint32_t>(bytes);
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
  Listener nobody;
  answered->scan(Spool::Reader::drain, nobody, [&](const EncodedPair& pair) {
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
  std::array totals{table.own(Order::any).count(), table.own(Order::any).bytes()};
  engine.comm.sum(totals);
  const auto [size, bytes] = totals;
  // Gathering makes copies, and up to three slots in four are empty.
  const std::uint64_t needed = 4 * bytes + 4 * sizeof(LookUpTable::Slot) * size;
  const bool fits = needed <= std::min(engine.pool.share(shares::look_up_table), gib);
  fits ? by_hashing(pairs, table, size, out, ask, answer)
       : by_sorting(pairs, table, out, ask, answer);
}

}  // namespace rankfold::detail
