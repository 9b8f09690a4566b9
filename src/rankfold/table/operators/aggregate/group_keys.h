#pragma once

// A group's key has two forms. In a hash table it is whatever is quickest to make, so one group may
// have several. In a record it is the one sort key that all its rows have: that of its order, or
// else a hash and the cells.
//
// Where there are quantiles or lists, a group's records have parts: 0 for its totals, and then one
// for the values of each. A key then goes on with four bytes of the part, any key of a list's item,
// and four bytes of the length of the group's key.

#include "rankfold/columns/row_codec.h"
#include "rankfold/table/plan/plan.h"

namespace rankfold::detail {

class GroupKeyCodec {
 public:
  GroupKeyCodec(const AggregateNode& node, const Schema& columns);

  std::size_t size() const { return specs_.size(); }

  // `group` is from for_records().
  void start_record_key(Bytes& out, std::string_view group) const;
  void append_part(Bytes& out, std::size_t part, std::string_view item_key = {}) const;
  std::string_view group_in(std::string_view record_key) const {
    return has_parts_
               ? record_key.substr(0, load<std::uint32_t>(record_key.data() + record_key.size() -
                                                          sizeof(std::uint32_t)))
               : record_key;
  }
  std::size_t part_in(std::string_view record_key) const {
    return has_parts_ ? __builtin_bswap32(
                            load<std::uint32_t>(record_key.data() + group_in(record_key).size()))
                      : 0;
  }

  // One column of text is its own form for a table, except for a null and what might pass for one.
  bool is_one_text() const { return specs_.size() == 1 && specs_[0].holds_bytes(); }
  [[gnu::always_inline]] std::string_view key_at(const Column& keys, std::size_t row,
                                                 Bytes& buffer) const {
    const std::string_view key = keys.texts()[row];
    if ((!key.empty() && key[0] != escape) || !is_one_text() || keys.is_null(row)) [[likely]]
      return key;
    buffer.clear();
    buffer.push_back(escape);
    buffer.append(key);
    return buffer.view();
  }
  ColumnPtr for_table(std::span<const ColumnPtr> columns, std::size_t rows) const {
    return codec_.encode(columns, rows);
  }
  std::vector<ColumnPtr> from_table(std::span<const std::string_view> keys) const;

  ColumnPtr for_records(std::span<const ColumnPtr> columns, std::size_t rows) const;
  static ColumnPtr unordered(std::span<const ColumnPtr> columns,
                             std::size_t rows);  // the cells alone
  // From either of those, behind any hash.
  std::vector<ColumnPtr> decode(std::span<const std::string_view> keys,
                                std::size_t skipped_bytes) const;
  std::size_t hash_bytes() const { return node_.is_ordered ? 0 : sizeof(std::uint32_t); }

 private:
  static constexpr char escape = '\xff';

  const AggregateNode& node_;
  Schema specs_;
  RowCodec codec_;
  bool has_parts_;
};

}  // namespace rankfold::detail
