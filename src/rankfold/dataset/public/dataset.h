#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "rankfold/base/public/sizes.h"
#include "rankfold/comm/agreement.h"
#include "rankfold/dataset/broadcast.h"
#include "rankfold/dataset/public/stage.h"
#include "rankfold/dataset/public/top_filter.h"
#include "rankfold/encoding/public/storable.h"
#include "rankfold/engine/look_up.h"
#include "rankfold/engine/placed_values.h"
#include "rankfold/output/binary_writer.h"
#include "rankfold/output/ordered/ordered_writer.h"
#include "rankfold/output/public/rows.h"
#include "rankfold/output/write_cells.h"

namespace rankfold {

using detail::Output;
class Corpus;
namespace detail {
class ComparingOperator;
}

// A sort key: by value, descending, and then by key.
inline constexpr auto largest_value = []<class K, class V>(const K& key, const V& value) {
  return std::pair<Descending<const V&>, const K&>({value}, key);
};

// A mapper that emits a dataset's pairs as they are.
inline constexpr auto each_pair = [](const auto& key, const auto& value, auto& emit) {
  emit(key, value);
};

// A sequence of pairs, spread over the ranks, in an order that does not depend on their number.
// It never changes, and copies share it. Every operation is collective.
template <class K, class V = Nothing>
class Dataset : public Stage<Dataset<K, V>, K, V> {
  using Base = Stage<Dataset, K, V>;
  using Order = detail::Order;
  using EncodedPair = detail::EncodedPair;
  using LocalPairs = detail::LocalPairs;
  using State = detail::Pairs::State;
  using StageResult = detail::StageResult;

 public:
  // The operations make datasets.
  explicit Dataset(std::unique_ptr<LocalPairs> own, State state = State::in_order)
      : pairs_(std::make_shared<detail::Pairs>(std::move(own), state, detail::Text<K>)) {}
  explicit Dataset(std::shared_ptr<detail::Pairs> pairs) : pairs_(std::move(pairs)) {}

  std::uint64_t size() const {
    const auto named = operation("size()");
    return engine().comm.sum(pairs_->own_count());
  }

  // Of the values.
  using Base::reduce;
  using Base::sum;
  auto sum() const { return sum(value_of); }
  template <class Combine>
  std::optional<V> reduce(Combine combine) const {
    return reduce(value_of, std::move(combine));
  }

  // The pairs for which `keep(key, value)` is true.
  template <std::predicate<const K&, const V&> Keep>
  Dataset filter(Keep keep) const {
    return stage<K, V>("filter()", [&] {
      auto kept = std::make_unique<LocalPairs>(engine());
      scan(Order::any, *kept, [&](const EncodedPair& pair, const K& key, const V& value) {
        if (keep(key, value)) kept->add_raw(pair.key, pair.value);
      });
      return StageResult{std::move(kept), pairs_->state()};
    });
  }

  // Each key with what `change(value)` returns.
  template <std::invocable<const V&> Change>
  auto map_values(Change change) const {
    using W = std::remove_cvref_t<std::invoke_result_t<Change&, const V&>>;
    detail::require_storable<W>();
    return stage<K, W>("map_values()", [&] {
      auto out = std::make_unique<LocalPairs>(engine());
      scan(Order::any, *out, [&](const EncodedPair& pair, const K&, const V& value) {
        out->template add<W>(pair.key, change(value));
      });
      return StageResult{std::move(out), pairs_->state()};
    });
  }

  // Each value beside its pair's place in the order, from 0.
  Dataset<K, std::pair<V, std::uint64_t>> with_positions() const {
    return stage<K, std::pair<V, std::uint64_t>>("with_positions()", [&] {
      return positioned(pairs_->own(Order::needed).segment_sizes(),
                        [](const K&, const V&) { return 1U; });
    });
  }
  // The same, where each pair takes up `length_of(key, value)` places.
  template <std::invocable<const K&, const V&> LengthOf>
  Dataset<K, std::pair<V, std::uint64_t>> with_positions(LengthOf length_of) const {
    return stage<K, std::pair<V, std::uint64_t>>(
        "with_positions()", [&] { return positioned(segment_lengths(length_of), length_of); });
  }

  Dataset take(std::uint64_t count) const {  // the first so many
    return stage<K, V>("take()", [&] { return StageResult{detail::first_pairs(*pairs_, count)}; });
  }

  Dataset followed_by(const Dataset& other) const {
    return stage<K, V>("followed_by()",
                       [&] { return StageResult{detail::concatenated(*pairs_, *other.pairs_)}; });
  }

  // Ties keep their order.
  Dataset sort_by_key() const {
    const auto named = operation("sort_by_key()");
    if (pairs_->state() == State::in_order)
      return sort_by([](const K& key, const V&) -> const K& { return key; });
    pairs_->own(Order::needed);
    return *this;
  }

  // `sort_key(key, value)` returns a number, a string, a Descending or a tuple of those.
  template <std::invocable<const K&, const V&> SortKey>
  Dataset sort_by(SortKey sort_key) const {
    const auto named = operation("sort_by()");
    return top(std::nullopt, sort_key);
  }

  // The first `count` pairs of sort_by(sort_key), without sorting the others.
  template <std::invocable<const K&, const V&> SortKey>
  Dataset top(std::optional<std::uint64_t> count, SortKey sort_key) const {
    return stage<K, V>("top()", [&] { return sorted(count.value_or(UINT64_MAX), sort_key); });
  }

  // Each pair with each of `other` that has its key: in key order, then in this order, then in
  // that.
  template <class W>
  Dataset<K, std::pair<V, W>> join(const Dataset<K, W>& other) const {
    return join_as<V, W>(other, "join()", {});
  }
  // As join, and pairs of this dataset without a partner are kept.
  template <class W>
  Dataset<K, std::pair<V, std::optional<W>>> left_join(const Dataset<K, W>& other) const {
    return join_as<V, std::optional<W>>(other, "left_join()", {true, false});
  }
  // As join, and pairs of both without a partner are kept.
  template <class W>
  Dataset<K, std::pair<std::optional<V>, std::optional<W>>> outer_join(
      const Dataset<K, W>& other) const {
    return join_as<std::optional<V>, std::optional<W>>(other, "outer_join()", {true, true});
  }

  // A hash join, which keeps this dataset's order. `ask(key, value, want)` calls want() with any
  // number of the table's keys, which must all differ. Then `mapper(key, value, found, emit)` gets
  // a vector of optionals: the table's value for each.
  template <class K2, class V2 = Nothing, class TableKey, class W, class Ask, class Mapper>
  Dataset<K2, V2> look_up(const Dataset<TableKey, W>& table, Ask ask, Mapper mapper) const {
    return stage<K2, V2>("look_up()", [&] { return looked_up<K2, V2>(table, ask, mapper); });
  }
  // Each pair with the table's value for its own key.
  template <class W>
  Dataset<K, std::pair<V, std::optional<W>>> look_up(const Dataset<K, W>& table) const {
    return look_up<K, std::pair<V, std::optional<W>>>(
        table, [](const K& key, const V&, auto& want) { want(key); },
        [](const K& key, const V& value, const auto& found, auto& emit) {
          emit(key, std::tie(value, found[0]));
        });
  }

  // For each pair of `table`, whose keys are positions in this dataset and may repeat, calls
  // `mapper(key, value, position, table's value, emit)`, in order of position. Only the table
  // moves.
  template <class K2, class V2 = Nothing, class W, class Mapper>
  Dataset<K2, V2> at_positions(const Dataset<std::uint64_t, W>& table, Mapper mapper) const {
    return stage<K2, V2>("at_positions()", [&] { return visited_at<K2, V2>(table, mapper); });
  }

  // All pairs, in order, on every rank. For small datasets: the copy is outside the budget.
  std::vector<std::pair<K, V>> broadcast() const {
    const auto named = operation("broadcast()");
    std::vector<std::pair<K, V>> all;
    detail::for_each_pair(detail::pairs_to_broadcast(*pairs_, sizeof(std::pair<K, V>)),
                          [&](const EncodedPair& pair) {
                            auto& [key, value] = all.emplace_back();
                            decode(pair, key, value);
                          });
    return all;
  }

  // This rank's pairs, in order. The copy is outside the budget, and may outlive the job.
  std::vector<std::pair<K, V>> own_pairs() const {
    std::vector<std::pair<K, V>> own;
    this->for_each([&](const K& key, const V& value) { own.emplace_back(key, value); });
    return own;
  }

  // Each write follows what the output holds already. A header is a line of its own.

  // A row for each pair, in the format that the output's name or --output-format says, or else as
  // TSV. In CSV and JSON Lines, a header's tab-separated names are the columns'.
  void write(Output& output, std::string_view header = "") const { write_rows(output, {}, header); }
  void write(Output& output, Columns columns) const { write_rows(output, std::move(columns), ""); }
  // `format(key, value, out)` appends whatever it likes to out.text().
  template <std::invocable<const K&, const V&, TextWriter&> Format>
  void write(Output& output, std::string_view header, Format format) const {
    output.check_takes_any_bytes();
    write_lines(output, header, format);
  }
  // The bytes of each number and string, with nothing between them.
  void write_binary(Output& output) const {
    const auto format = [](const K& key, const V& value, TextWriter& out) {
      detail::BinaryWriter(out.text()) & key& value;
    };
    output.check_takes_any_bytes();
    write_with(output, "", format, nullptr);
  }

 private:
  template <class, class>
  friend class Dataset;
  friend Base;
  friend class Hdf5Arrays;
  friend class Corpus;
  friend class detail::ComparingOperator;
  using SegmentSizes = std::vector<std::pair<std::uint32_t, std::uint64_t>>;

  static const V& value_of(const K& /*key*/, const V& value) { return value; }
  static void decode(const EncodedPair& pair, K& key, V& value) {
    detail::decode_key(pair.key, key);
    detail::decode_value(pair.value, value);
  }

  detail::Engine& engine() const { return pairs_->engine(); }
  auto operation(const char* name) const {
    return engine().comm.agreement().operation(name, pairs_->number());
  }
  void conclude() const {}

  template <class Visit>
  void scan(Order order, detail::Observer& observer, Visit&& visit) const {
    K key{};
    V value{};
    pairs_->own(order).scan(detail::Spool::Reader::keep, observer, [&](const EncodedPair& pair) {
      decode(pair, key, value);
      visit(pair, std::as_const(key), std::as_const(value));
    });
  }
  template <class Visit>
  void pass(Order order, detail::Observer& observer, Visit&& visit) const {
    scan(order, observer,
         [&](const EncodedPair&, const K& key, const V& value) { visit(key, value); });
  }

  template <class K2, class V2, class Make>
  Dataset<K2, V2> stage(const char* name, Make make) const {
    const auto named = operation(name);
    return Dataset<K2, V2>(run_stage(engine(), detail::stage_of<K2, V2>(name),
                                     [&](detail::StageRun&) { return make(); }));
  }

  template <class SortKey>
  StageResult sorted(std::uint64_t limit, SortKey& sort_key) const {
    using namespace detail;
    const Phase phase(engine().report, "sort");
    const bool is_by_key = pairs_->state() != State::in_order;
    TopFilter filter(engine(), limit);
    LocalPairs wrapped(engine());
    Bytes order;
    scan(Order::any, wrapped, [&](const EncodedPair& pair, const K& key, const V& value) {
      order.clear();
      KeyWriter(order).visit(sort_key(key, value));
      is_by_key ? order.append(pair.key) : append_key<std::uint32_t>(order, wrapped.segment());
      if (filter.admits_encoded(order.view())) wrapped.add_raw(order.view(), pair.whole);
    });
    return {sorted_and_unwrapped(wrapped, limit)};
  }

  template <class K2, class V2, class TableKey, class W, class Ask, class Mapper>
  StageResult looked_up(const Dataset<TableKey, W>& table, Ask& ask, Mapper& mapper) const {
    using namespace detail;
    auto out = std::make_unique<LocalPairs>(engine());
    Bytes buffer;
    auto emit = make_emit<K2, V2>(*out, buffer);
    K key{};
    V value{};
    std::vector<std::optional<W>> found;
    const auto ask_encoded = [&](const EncodedPair& pair, Questions& questions) {
      decode(pair, key, value);
      const auto want = [&]<class Key>(const Key& wanted) {
        static_assert(converts<TableKey, Key>(), "this cannot be a key of the table");
        questions.add(encode_key<TableKey>(buffer, wanted));
      };
      ask(std::as_const(key), std::as_const(value), want);
    };
    const auto answer = [&](const EncodedPair& pair, Answers answers, bool has_just_asked) {
      if (!has_just_asked) decode(pair, key, value);
      found.assign(answers.size(), std::nullopt);
      for (std::size_t i = 0; i < answers.size(); ++i) {
        if (answers[i] != nullptr) ValueReader(answers[i]).visit(found[i].emplace());
      }
      call_with_emit(mapper, std::as_const(key), std::as_const(value), std::as_const(found), emit);
    };
    detail::look_up(*pairs_, *table.pairs_, *out, ask_encoded, answer);
    return {std::move(out)};
  }

  template <class K2, class V2, class W, class Mapper>
  StageResult visited_at(const Dataset<std::uint64_t, W>& table, Mapper& mapper) const {
    using namespace detail;
    LocalPairs& own = pairs_->own(Order::needed);
    PlacedValues placed(own.segment_sizes(), *table.pairs_);
    auto out = std::make_unique<LocalPairs>(engine());
    Bytes buffer;
    auto emit = make_emit<K2, V2>(*out, buffer);
    K key{};
    V value{};
    W other{};
    OnSegment observer([&](std::uint32_t number) {
      placed.start_segment(number);
      out->start_segment(number);
    });
    own.scan(Spool::Reader::keep, observer, [&](const EncodedPair& pair) {
      bool is_decoded = false;
      placed.next([&](std::uint64_t position, std::string_view encoded) {
        if (!is_decoded) decode(pair, key, value);
        is_decoded = true;
        decode_value(encoded, other);
        call_with_emit(mapper, std::as_const(key), std::as_const(value), position,
                       std::as_const(other), emit);
      });
    });
    return {std::move(out)};
  }

  template <class LengthOf>
  SegmentSizes segment_lengths(LengthOf&& length_of) const {
    SegmentSizes lengths;
    detail::OnSegment observer([&](std::uint32_t number) { lengths.emplace_back(number, 0); });
    pass(Order::needed, observer, [&](const K& key, const V& value) {
      lengths.back().second += detail::exactly<std::uint64_t>(length_of(key, value));
    });
    return lengths;
  }

  template <class LengthOf>
  StageResult positioned(const SegmentSizes& lengths, LengthOf&& length_of) const {
    const detail::SegmentPlaces places = detail::place_segments(engine().comm, lengths);
    auto out = std::make_unique<LocalPairs>(engine());
    std::uint64_t position = 0;
    detail::OnSegment observer([&](std::uint32_t number) {
      position = places.starts[out->segments().size()];
      out->start_segment(number);
    });
    scan(Order::needed, observer, [&](const EncodedPair& pair, const K& key, const V& value) {
      out->template add<std::pair<V, std::uint64_t>>(pair.key, std::tie(value, position));
      position += static_cast<std::uint64_t>(length_of(key, value));
    });
    return {std::move(out), pairs_->state()};
  }

  template <class Left, class Right, class W>
  Dataset<K, std::pair<Left, Right>> join_as(const Dataset<K, W>& other, const char* name,
                                             detail::JoinKind kind) const {
    return stage<K, std::pair<Left, Right>>(
        name, [&] { return StageResult{detail::joined(*pairs_, *other.pairs_, kind)}; });
  }

  void write_rows(Output& output, Columns columns, std::string_view header) const {
    using namespace detail;
    const RowPlan plan =
        plan_rows(output, std::move(columns), header, count_cells<K>(), count_cells<V>());
    if (plan.syntax.format == RowFormat::tsv) {
      return write_lines(output, plan.header, [](const K& key, const V& value, TextWriter& out) {
        append_tsv_line(out.text(), key, value);
      });
    }
    const auto named = operation("write()");
    pairs_->own(Order::needed);
    const Phase phase(engine().report, "write");
    const auto scan_rows = [&](Observer& observer, NamedSink& sink) {
      pass(Order::needed, observer,
           [&](const K& key, const V& value) { write_row(sink, key, value); });
    };
    write_cells(engine(), output, plan, scan_rows,
                [](NamedSink& sink) { write_row(sink, K{}, V{}); });
  }

  template <class Format>
  void write_lines(Output& output, std::string_view header, Format&& format) const {
    const bool is_line = header.empty() || header.ends_with('\n');
    write_with(output, std::string(header) + (is_line ? "" : "\n"), format,
               &output.lines_written());
  }

  template <class Format>
  void write_with(Output& output, const std::string& header, Format& format,
                  std::uint64_t* lines) const {
    const auto named = operation("write()");
    pairs_->own(Order::needed);
    const detail::Phase phase(engine().report, "write");
    detail::OrderedWriter writer(engine(), output, header, lines);
    pass(Order::needed, writer, [&](const K& key, const V& value) {
      format(key, value, writer);
      writer.appended();
    });
    writer.finish();
  }

  std::shared_ptr<detail::Pairs> pairs_;
};

}  // namespace rankfold
