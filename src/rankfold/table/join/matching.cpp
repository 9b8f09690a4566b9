#include "rankfold/table/join/matching.h"

#include "rankfold/engine/sample_sort.h"
#include "rankfold/table/join/join_index.h"
#include "rankfold/table/stages.h"

namespace rankfold::detail {
namespace {

bool needs_partners(JoinType type) { return type == JoinType::inner || type == JoinType::left; }
bool keeps_unmatched(JoinType type) { return type == JoinType::left || type == JoinType::anti; }

// Rows wait until there are enough to look their keys up together.
class HashMatcher final : public Listener {
 public:
  HashMatcher(const JoinIndex& index, JoinType type, Listener& next, VisitMatch visit)
      : index_(index), type_(type), next_(next), visit_(visit) {}

  void add(std::string_view key, std::string_view line) {
    waiting_[count_++] = {index_.start(key), key.size(), line.size()};
    bytes_.append(key);
    bytes_.append(line);
    if (count_ == waiting_.size() || bytes_.size() > 32 * kib) flush();
  }

  void flush() {
    const auto rows = std::span(waiting_).first(std::exchange(count_, 0));
    for (const Waiting& row : rows) index_.approach(row.hash);
    const char* at = bytes_.data();
    for (const Waiting& row : rows) {
      const std::string_view line(at + row.key_bytes, row.line_bytes);
      const auto take = [&](std::string_view partner) {
        if (type_ != JoinType::anti) visit_(line, partner);
        return needs_partners(type_);
      };
      const bool has_partner =
          row.key_bytes > 0 && index_.find({at, row.key_bytes}, row.hash, take);
      if (!has_partner && keeps_unmatched(type_)) visit_(line, std::nullopt);
      at += row.key_bytes + row.line_bytes;
    }
    bytes_.clear();
  }

  void start_segment(std::uint32_t number) override {
    flush();
    next_.start_segment(number);
  }
  void consumed(std::size_t bytes) override { next_.consumed(bytes); }

 private:
  struct Waiting {
    std::uint64_t hash;
    std::size_t key_bytes;
    std::size_t line_bytes;
  };

  const JoinIndex& index_;
  JoinType type_;
  Listener& next_;
  VisitMatch visit_;
  std::array<Waiting, 64> waiting_;
  std::size_t count_ = 0;
  Bytes bytes_;
};

// Each line behind its place.
Pairs with_places(Engine& engine, const KeyedPass& side) {
  auto out = std::make_unique<LocalPairs>(engine);
  Placed placed(*out);
  Bytes value;
  side.run(placed, [&](std::string_view key, std::string_view line) {
    value.clear();
    append_place(value, placed);
    value.append_varint(line.size());
    value.append(line);
    out->add_raw(key, value.view());
  });
  side.conclude();
  return {std::move(out), Pairs::State::in_order, true};
}

Pairs different_keys_of(Pairs& side) {
  Engine& engine = side.engine();
  LocalPairs keys(engine);
  side.own(Order::any).scan(Spool::Reader::keep, keys, [&](const EncodedPair& pair) {
    keys.add_raw(pair.key, "");
  });
  const auto sorter = sample_sort(keys, equal_keys_together);
  auto out = std::make_unique<LocalPairs>(engine);
  out->start_own_segment();
  std::string last;
  for (EncodedPair record; sorter->next(record); last = record.key) {
    if (record.key != last) out->add_raw(record.key, "");
  }
  return {std::move(out), Pairs::State::in_order, true};
}

// One key's matches for a left row lie together and in order, so a stable sort by the left's place
// keeps them so, even where it parts them between ranks.
void match_by_sorting(const KeyedPass& left, Pairs& right, JoinType type, Listener& listener,
                      VisitMatch visit) {
  Engine& engine = right.engine();
  std::unique_ptr<LocalPairs> matches;
  {
    Pairs placed = with_places(engine, left);
    if (needs_partners(type)) {
      matches = joined(placed, right, {.keeps_left = true});
    } else {
      Pairs keys = different_keys_of(right);
      matches = joined(placed, keys, {.keeps_left = true});
    }
  }
  const auto parts_of_match = [](std::string_view value) {
    const std::string_view line = ValueReader(value.data()).text();
    const char* const mark = line.data() + line.size();
    return std::pair(
        line, *mark == 0 ? std::nullopt
                         : std::optional(std::string_view(mark + 1, value.data() + value.size())));
  };
  LocalPairs by_place(engine);
  matches->scan(Spool::Reader::drain, by_place, [&](const EncodedPair& pair) {
    const std::string_view match = pair.value.substr(row_place_bytes);
    if (parts_of_match(match).second ? type != JoinType::anti : keeps_unmatched(type))
      by_place.add_raw(pair.value.substr(0, row_place_bytes), match);
  });
  visit_in_order(by_place, UINT64_MAX, listener, [&](const EncodedPair& pair) {
    const auto [line, partner] = parts_of_match(pair.value);
    visit(line, partner);
  });
}

}  // namespace

KeyedPass keyed_in(std::shared_ptr<Pairs> pairs) {
  return {[pairs = std::move(pairs)](Listener& listener, VisitKeyed visit) {
    pairs->own(Order::any).scan(Spool::Reader::keep, listener, [&](const EncodedPair& pair) {
      visit(pair.key, pair.value);
    });
  }};
}

void match_sides(const KeyedPass& left, Pairs& right, JoinType type, bool may_copy,
                 Listener& listener, VisitMatch visit) {
  LocalPairs& own = right.own(Order::any);
  if (!may_copy || !JoinIndex::fits(own))
    return match_by_sorting(left, right, type, listener, visit);
  const JoinIndex index(own);
  const Phase phase(right.engine().report, "join");
  HashMatcher matcher(index, type, listener, visit);
  left.run(matcher, [&](std::string_view key, std::string_view line) { matcher.add(key, line); });
  matcher.flush();
  left.conclude();
}

}  // namespace rankfold::detail
