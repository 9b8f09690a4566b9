#include "text/tdm/matrix.h"

#include "rankfold/engine/public/vector_sort.h"

namespace rankfold {
namespace {

using Bags = Dataset<std::string, Bag>;
using Names = SparseMatrix::Names;
using Rows = Dataset<std::uint64_t, RowPiece>;

// Numbers the runs of equal names. A reduce leaves each run on one rank, and the ranks in order.
struct RowCounter {
  std::uint64_t next;
  std::optional<std::string> last = std::nullopt;

  bool starts_row(const std::string& name) {
    if (last == name) return false;
    last = name;
    ++next;
    return true;
  }
  std::uint64_t row_of(const std::string& name) {
    starts_row(name);
    return next - 1;
  }
};

// Every rank gets a table of all the columns.
Rows by_table(const Bags& bags, RowCounter rows, const Names& columns, std::uint64_t& own_cells) {
  Engine& engine = bags.engine();
  KeyTable<std::uint64_t> table(engine.pool, 0, std::bit_ceil(2 * columns.size() + 8));
  constexpr std::size_t batch_size = 512;
  KeyBatch<batch_size> keys;
  std::array<std::uint64_t, batch_size> values{};
  const auto look_up = [&](auto for_each_key, auto visit) {
    const auto flush = [&] {
      keys.look_up(table, [&](std::size_t i, const PackedKey& key, auto& slot) {
        visit(key, values[i], slot);
      });
    };
    for_each_key([&](std::string_view key, std::uint64_t value) {
      values[keys.push(key, flush)] = value;
      if (keys.size() == batch_size) flush();
    });
    flush();
  };

  Bag own;
  columns.for_each([&](const std::string& name, std::uint64_t column) { own.add(name, column); });
  for (const Bag& of_rank : engine.comm.all_gather(own)) {
    look_up([&](auto add) { of_rank.for_each(add); },
            [&](const PackedKey& key, std::uint64_t column, auto& slot) {
              table.fill(slot, key, column);
            });
  }

  std::vector<std::uint64_t> order;  // a column, and below it the place of its count
  std::vector<std::uint64_t> counts;
  std::vector<std::uint64_t> counts_in_order;
  RowPiece cells;
  return bags.map<std::uint64_t, RowPiece>(
      [&](const std::string& name, const Bag& bag, auto& emit) {
        order.clear();
        counts.clear();
        look_up([&](auto add) { bag.for_each(add); },
                [&](const PackedKey&, std::uint64_t count, auto& slot) {
                  order.push_back(slot.value << 32 | counts.size());
                  counts.push_back(count);
                });
        vector_sort(order);
        counts_in_order.resize(order.size());
        for (std::size_t i = 0; i < order.size(); ++i) {
          counts_in_order[i] = counts[order[i] & UINT32_MAX];
          order[i] >>= 32;
        }
        cells.columns.assign(order);
        cells.counts.assign(counts_in_order);
        own_cells += order.size();
        emit(rows.row_of(name), cells);
      });
}

Rows by_join(const Bags& bags, RowCounter rows, const Names& columns, std::uint64_t& own_cells) {
  using Entry = std::pair<std::uint64_t, std::uint64_t>;  // row and count
  using Joined = std::pair<Entry, std::uint64_t>;
  const auto flatten = [&](const std::string& name, const Bag& bag, auto& emit) {
    const std::uint64_t row = rows.row_of(name);
    bag.for_each(
        [&](std::string_view term, std::uint64_t count) { emit(term, Entry(row, count)); });
  };
  return bags.map<std::string, Entry>(flatten)
      .join(columns)
      .sort_by([](const std::string&, const Joined& joined) {
        return std::pair(joined.first.first, joined.second);
      })
      .map<std::uint64_t, RowPiece>([&](const std::string&, const Joined& joined, auto& emit) {
        ++own_cells;
        RowPiece cell;
        cell.columns.assign({&joined.second, 1});
        cell.counts.assign({&joined.first.second, 1});
        emit(joined.first.first, cell);
      });
}

}  // namespace

SparseMatrix SparseMatrix::from_bags(const Bags& bags, const Names& columns) {
  Engine& engine = bags.engine();
  RowCounter own{0};
  bags.for_each([&](const std::string& name, const Bag&) { own.starts_row(name); });
  const RowCounter start{engine.comm.sum_before(own.next)};
  const Names rows = bags.map<std::string, std::uint64_t>(
      [counter = start](const std::string& name, const Bag&, auto& emit) mutable {
        if (counter.starts_row(name)) emit(name, counter.next - 1);
      });
  const Names numbered = columns.with_positions().map<std::string, std::uint64_t>(
      [](const std::string& name, const auto& placed, auto& emit) { emit(name, placed.second); });

  constexpr std::size_t table_bytes_per_name = 4 * sizeof(KeyTable<std::uint64_t>::Slot);
  const bool fits = 4 * numbered.bytes() + table_bytes_per_name * numbered.size() <=
                    std::min(engine.pool.capacity() / 3, gib);
  std::uint64_t own_cells = 0;
  const Rows cells = (fits ? by_table : by_join)(bags, start, numbered, own_cells);
  return {rows, numbered, cells, own_cells};
}

}  // namespace rankfold
