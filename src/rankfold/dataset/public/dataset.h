#pragma once

#include <algorithm>
#include <memory>
#include <optional>
#include <vector>

#include "rankfold/dataset/public/stage.h"
#include "rankfold/dataset/public/top_filter.h"
#include "rankfold/output/public/text_writer.h"
#include "rankfold/output/public/tsv.h"

namespace rankfold {

// A sort key: by value, descending, and then by key.
inline constexpr auto largest_value = []<class K, class V>(const K& key, const V& value) {
  return std::pair<Descending<const V&>, const K&>({value}, key);
};

// A mapper that emits a dataset's pairs as they are.
inline constexpr auto each_pair = [](const auto& key, const auto& value, auto& emit) {
  emit(key, value);
};

// A sequence of pairs, spread over the ranks, in an order that does not depend on their number.
// It never changes, and copies share it. It must not outlive its job. Every operation is
// collective.
template <Storable K, Storable V = Nothing>
class Dataset : public Stage<Dataset<K, V>, K, V> {
 public:
  static Dataset in_order(std::unique_ptr<Records> records) {
    return Dataset(std::move(records), false);
  }
  // For distinct keys in hash order. They are sorted when an operation first needs their order.
  static Dataset in_key_order_later(std::unique_ptr<Records> records) {
    return Dataset(std::move(records), true);
  }

  Engine& engine() const { return data_->records->engine(); }
  std::uint64_t size() const { return engine().comm.sum(data_->records->count()); }
  std::uint64_t bytes() const { return engine().comm.sum(data_->records->bytes()); }

  // The pairs for which `keep(key, value)` is true.
  template <std::predicate<const K&, const V&> Keep>
  Dataset filter(Keep keep) const {
    auto kept = std::make_unique<Records>(engine());
    scan(Order::any, *kept, [&](const Record& record, const K& key, const V& value) {
      if (keep(key, value)) kept->add_raw(record.key, record.value);
    });
    return Dataset(std::move(kept), data_->unsorted);
  }

  // Each value beside its pair's place in the order, from 0.
  Dataset<K, std::pair<V, std::uint64_t>> with_positions() const {
    std::vector<std::pair<std::uint32_t, std::uint64_t>> sizes;
    for (const auto& segment : records(Order::needed).segments())
      sizes.emplace_back(segment.number, segment.records);
    const SegmentPlaces places = place_segments(engine().comm, sizes);
    auto out = std::make_unique<Records>(engine());
    std::uint64_t position = 0;
    OnSegment listener([&](std::uint32_t number) {
      position = places.starts[out->segments().size()];
      out->start_segment(number);
    });
    scan(Order::needed, listener, [&](const Record& record, const K&, const V& value) {
      out->template add<std::pair<V, std::uint64_t>>(
          record.key, std::pair<const V&, std::uint64_t>(value, position++));
    });
    return Dataset<K, std::pair<V, std::uint64_t>>::in_order(std::move(out));
  }

  // These pairs, and then the other's.
  Dataset followed_by(const Dataset& other) const {
    auto out = std::make_unique<Records>(engine());
    std::uint64_t first = 0;
    OnSegment listener(
        [&](std::uint32_t number) { out->start_segment(narrow<std::uint32_t>(first + number)); });
    for (const Dataset* part : {this, &other}) {
      part->records(Order::needed).scan(Spool::Reader::keep, listener, [&](const Record& record) {
        out->add_raw(record.key, record.value);
      });
      first = engine().comm.max(out->segments().empty() ? 0 : std::uint64_t{out->segment()} + 1);
    }
    return in_order(std::move(out));
  }

  // Ties keep their order.
  Dataset sort_by_key() const {
    if (!data_->by_key) return sort_by([](const K& key, const V&) -> const K& { return key; });
    records(Order::needed);
    return *this;
  }

  // `sort_key(key, value)` returns a number, a string, a Descending or a tuple of those.
  template <std::invocable<const K&, const V&> SortKey>
  Dataset sort_by(SortKey sort_key) const {
    return top(std::nullopt, sort_key);
  }

  // The first `count` pairs of sort_by(sort_key), without sorting the others.
  template <std::invocable<const K&, const V&> SortKey>
  Dataset top(std::optional<std::uint64_t> count, SortKey sort_key) const {
    const Phase phase(engine().report, "sort");
    const std::uint64_t limit = count.value_or(UINT64_MAX);
    TopFilter filter(limit, engine().budget / 16);
    Records wrapped(engine());
    Bytes order;
    scan(Order::any, wrapped, [&](const Record& record, const K& key, const V& value) {
      order.clear();
      KeyWriter(order).visit(sort_key(key, value));
      if (data_->unsorted) {
        order.append(record.key);
      } else {
        append_key<std::uint32_t>(order, wrapped.segment());
      }
      if (filter.admits_encoded(order.view())) wrapped.add_raw(order.view(), record.whole);
    });
    return in_order(sorted_and_unwrapped(wrapped, limit));
  }

  // Each pair with each of `other` that has its key: in key order, then in this order, then in
  // that.
  template <Storable W>
  Dataset<K, std::pair<V, W>> join(const Dataset<K, W>& other) const {
    return join_as<W>(other);
  }
  // As join, and pairs without a partner are kept.
  template <Storable W>
  Dataset<K, std::pair<V, std::optional<W>>> left_join(const Dataset<K, W>& other) const {
    return join_as<std::optional<W>>(other);
  }

  // All pairs, in order, on every rank. For small datasets: the copy is outside the budget.
  std::vector<std::pair<K, V>> broadcast() const {
    const std::uint64_t limit = engine().budget / 8;
    if (const std::uint64_t total = bytes() + size() * sizeof(std::pair<K, V>);
        total > std::min(limit, gib)) {
      throw Error("a dataset of " + show_size(total) +
                  " is too large to broadcast; the limit is an eighth of --memory");
    }
    std::map<std::uint32_t, std::vector<std::pair<K, V>>> segments;
    OnSegment listener([&](std::uint32_t number) { segments[number]; });
    for_each(Order::needed, listener, [&](const K& key, const V& value) {
      segments.rbegin()->second.emplace_back(key, value);
    });
    for (auto& of_rank : engine().comm.all_gather(segments)) segments.merge(of_rank);
    std::vector<std::pair<K, V>> all;
    for (auto& segment : segments) std::ranges::move(segment.second, std::back_inserter(all));
    return all;
  }

  // A line of tab-separated fields for each pair.
  void write(Output& output, std::string_view header = "") const {
    write(output, header, [](const K& key, const V& value, TextWriter& out) {
      append_tsv_line(out.text(), key, value);
    });
  }
  // `format(key, value, out)` appends whatever it likes to out.text().
  template <std::invocable<const K&, const V&, TextWriter&> Format>
  void write(Output& output, std::string_view header, Format format) const {
    records(Order::needed);
    const Phase phase(engine().report, "write");
    TextWriter writer(engine(), output, header);
    for_each(Order::needed, writer, [&](const K& key, const V& value) {
      format(key, value, writer);
      writer.appended();
    });
    writer.finish();
  }

  // Visits this rank's pairs.
  template <class Visit>
  void for_each(Order order, Listener& listener, Visit&& visit) const {
    scan(order, listener, [&](const Record&, const K& key, const V& value) { visit(key, value); });
  }
  template <std::invocable<const K&, const V&> Visit>
  void for_each(Visit&& visit) const {
    Listener nobody;
    for_each(Order::needed, nobody, visit);
  }

  void conclude() const {}

  // This rank's encoded pairs.
  Records& records(Order order) const {
    if (order == Order::needed && std::exchange(data_->unsorted, false))
      data_->records = sorted_by_key(*data_->records);
    return *data_->records;
  }

 private:
  template <Storable, Storable>
  friend class Dataset;

  struct Data {
    std::unique_ptr<Records> records;
    bool by_key;
    bool unsorted;
  };

  Dataset(std::unique_ptr<Records> records, bool by_key)
      : data_(std::make_shared<Data>(Data{std::move(records), by_key, by_key})) {
    data_->records->seal();
  }

  template <class Visit>
  void scan(Order order, Listener& listener, Visit&& visit) const {
    K key{};
    V value{};
    records(order).scan(Spool::Reader::keep, listener, [&](const Record& record) {
      decode_key(record.key, key);
      decode_value(record.value, value);
      visit(record, key, value);
    });
  }

  void add_join_side(Records& both, char side) const {
    Bytes tagged;
    scan(Order::any, both, [&](const Record& record, const K& key, const V&) {
      tagged.clear();
      append_key<K>(tagged, key);
      const std::size_t group_bytes = tagged.size();
      tagged.push_back(side);
      append_key<std::uint32_t>(tagged, both.segment());
      both.add_raw(tagged.view(), record.value, group_bytes);
    });
  }

  // A key's right values sort first and wait in a spool, so either side may exceed memory.
  template <class Partner, class W>
  Dataset<K, std::pair<V, Partner>> join_as(const Dataset<K, W>& other) const {
    constexpr char right = 0;
    constexpr char left = 1;
    constexpr bool keeps_lonely = !std::same_as<Partner, W>;
    const Phase phase(engine().report, "join");
    Records both(engine());
    other.add_join_side(both, right);
    add_join_side(both, left);
    const auto sorter = sample_sort(both);
    auto out = std::make_unique<Records>(engine());
    out->start_own_segment();
    Spool partners(engine().pool);
    Bytes key_buffer;
    Bytes joined;
    for (GroupCursor<K> cursor(*sorter, 0); cursor.next_group(); partners.clear()) {
      for (; cursor.in_group() && cursor.rest_of_key()[0] == right; cursor.advance())
        partners.append(cursor.record().whole);
      const std::string_view key = encode_key<K>(key_buffer, cursor.key());
      // A pair is its members' encodings.
      const auto add = [&](bool found, std::string_view partner) {
        joined.clear();
        joined.append(cursor.record().value);
        if (keeps_lonely) append_value<bool>(joined, found);
        joined.append(partner);
        out->add_raw(key, joined.view());
      };
      for (; cursor.in_group(); cursor.advance()) {
        if (keeps_lonely && partners.size() == 0) add(false, "");
        Spool::Reader reader(partners, Spool::Reader::keep);
        for (Record partner; reader.next(partner);) add(true, partner.value);
      }
    }
    return Dataset<K, std::pair<V, Partner>>::in_order(std::move(out));
  }

  std::shared_ptr<Data> data_;
};

}  // namespace rankfold
