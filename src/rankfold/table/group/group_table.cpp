#include "rankfold/table/group/group_table.h"

#include <numeric>

#include "rankfold/table/order.h"

namespace rankfold::detail {
namespace {

// With the shares that these aggregates leave unused.
std::size_t memory_for_groups(const Pool& pool, const GroupSpec& spec) {
  std::size_t memory = pool.share(shares::groups);
  if (std::ranges::none_of(spec.measures, &Measure::has_values))
    memory += pool.share(shares::values_of_groups);
  if (spec.counted_fields.empty()) memory += pool.share(shares::seen_keys);
  return std::min(memory, 16 * gib);
}

}  // namespace

GroupTable::GroupTable(Engine& engine, const GroupSpec& spec, bool prefers_commas)
    : pool_(engine.pool),
      spec_(spec),
      prefers_commas_(prefers_commas),
      memory_(memory_for_groups(engine.pool, spec)),
      most_values_(std::min(engine.pool.share(shares::values_of_groups), 16 * mib) /
                   MeasureColumn::bytes_of_value),
      values_memory_(engine.pool),
      table_(engine.pool, 0, 8 * MeasureColumn::batch_rows),
      columns_(spec.measures.begin(), spec.measures.end()) {
  for (const MeasureColumn& column : columns_) bytes_of_group_ += column.bytes_of_group();
  if (std::ranges::any_of(spec.measures, &Measure::has_values))
    values_memory_.resize(most_values_ * MeasureColumn::bytes_of_value);
  for (MeasureColumn& column : columns_) column.reserve_values(most_values_);
  if (!spec.counted_fields.empty()) seen_.emplace(engine);
  resize_totals();
}

void GroupTable::resize_totals() {
  const std::size_t groups = table_.slot_bytes() / sizeof(KeyTable<std::uint32_t>::Slot) / 2;
  totals_bytes_ = groups * bytes_of_group_;
  rows_.grow(pool_, groups);
  for (MeasureColumn& column : columns_) column.grow(pool_, groups);
}

void GroupTable::start_record_key(std::string_view key) {
  key_.clear();
  const char* at = key.data();
  for (std::size_t i = 0; i < spec_.keys; ++i) {
    const std::size_t size = i + 1 < spec_.keys
                                 ? get_varint(at)
                                 : static_cast<std::size_t>(key.data() + key.size() - at);
    append_group_key(key_, {at, size}, prefers_commas_);
    at += size;
  }
}

void GroupTable::add_counted(const Row& row, std::string_view key, LocalPairs& out) {
  for (std::size_t place = 0; seen_ && place < spec_.counted_fields.size(); ++place) {
    const std::string_view cell = row.text(spec_.counted_fields[place]);
    if (cell.empty()) continue;
    value_.clear();
    value_.append_varint(place + spec_.counted_fields.size() * key.size());
    value_.append(key);
    value_.append(cell);
    if (!seen_->may_be_new(value_.view())) continue;
    start_record_key(key);
    const auto length = narrow<std::uint32_t>(key_.size());
    key_.append_varint(place + 1);
    KeyWriter(key_).visit(cell);
    key_.append_fixed(length);
    key_.push_back(1);
    out.add_raw(key_.view(), "");
  }
}

void GroupTable::add_to_totals(std::size_t rows) {
  const std::span<const std::uint32_t> groups(groups_.data(), rows);
  for (const std::uint32_t group : groups) ++rows_[group];
  for (MeasureColumn& column : columns_) column.add_batch(groups);
}

void GroupTable::add_batch(LocalPairs& out) {
  const std::size_t rows = keys_.size();
  if (rows_to_pass_ > 0) {
    rows_to_pass_ -= std::min<std::uint64_t>(rows, rows_to_pass_);
    std::iota(groups_.begin(), groups_.end(), 0);
    add_to_totals(rows);
    for (MeasureColumn& column : columns_) column.order_values(rows);
    keys_.pass_on(
        [&](std::size_t i, const PackedKey& key) { write_group(key.view(), groups_[i], out); });
    return clear_totals(rows);
  }
  keys_.look_up(table_, [this](std::size_t i, const PackedKey& key, auto& slot) {
    if (slot.key.empty()) [[unlikely]]
      table_.fill(slot, key, static_cast<std::uint32_t>(table_.size()));
    groups_[i] = slot.value;
  });
  add_to_totals(rows);
  rows_added_ += rows;
  make_room(out);
}

void GroupTable::make_room(LocalPairs& out) {
  constexpr std::size_t groups_before_judging = 1 << 18;
  std::size_t held = table_.bytes() + totals_bytes_;
  std::size_t values = 0;
  for (const MeasureColumn& column : columns_) {
    held += column.heap_bytes();
    values += column.values_held();
  }
  // A sum counts its terms in 32 bits.
  const bool is_full =
      held > memory_ ||
      (values > 0 && values + MeasureColumn::batch_rows * columns_.size() > most_values_) ||
      rows_added_ > INT32_MAX;
  if (!is_full && table_.has_room_for(MeasureColumn::batch_rows)) return;
  // While it is small, even a few repeats show that there are not very many more keys to come.
  const std::size_t repeats = rows_added_ - table_.size();
  const bool pays = 16 * repeats > rows_added_;
  const std::size_t when_grown = held + 2 * table_.slot_bytes() + totals_bytes_ + totals_bytes_ / 3;
  if (!is_full && when_grown <= memory_ && (pays || table_.size() < groups_before_judging / 2)) {
    table_.grow();
    return resize_totals();
  }
  if (4 * repeats < rows_added_) rows_to_pass_ = 32 * rows_added_;
  write_table(out);
}

void GroupTable::write_table(LocalPairs& out) {
  for (MeasureColumn& column : columns_) column.order_values(table_.size());
  table_.for_each([&](const auto& slot) { write_group(slot.key.view(), slot.value, out); });
  clear_totals(table_.size());
  table_.clear();
  rows_added_ = 0;
}

void GroupTable::write_group(std::string_view key, std::uint32_t group, LocalPairs& out) {
  start_record_key(key);
  key_.push_back(0);
  value_.clear();
  value_.push_back(0);
  value_.append_varint(rows_[group]);
  for (const MeasureColumn& column : columns_) column.encode_totals(group, value_);
  out.add_raw(key_.view(), value_.view());
  for (std::size_t place = 0; place < columns_.size(); ++place) {
    columns_[place].encode_values(group, [&](std::size_t doubles, std::string_view bytes) {
      value_.clear();
      value_.append_varint(place + 1);
      value_.append_varint(doubles);
      value_.append(bytes);
      out.add_raw(key_.view(), value_.view());
    });
  }
}

void GroupTable::clear_totals(std::size_t groups) {
  rows_.clear(groups);
  for (MeasureColumn& column : columns_) column.clear(groups);
}

void GroupTable::flush(LocalPairs& out) {
  add_batch(out);
  write_table(out);
}

}  // namespace rankfold::detail
