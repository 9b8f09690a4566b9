// Turns Parquet's leaves into columns. Nested values are assembled from definition and repetition
// levels, as in Dremel.

#include "rankfold/formats/parquet/column_reader.h"

#include <numeric>

#include "rankfold/base/public/sizes.h"
#include "rankfold/columns/row_codec.h"

namespace rankfold::detail {
namespace {

// A leaf that is in no list.
class FlatReader final : public ParquetColumnReader {
 public:
  FlatReader(ParquetFile& file, int group, const ParquetColumn& column,
             LeafReader::Dictionary dictionary)
      : leaf_(file, group, column.field->column_index, column.spec, dictionary) {}

 private:
  ColumnPtr read_next(std::size_t most) override {
    const std::size_t rows = leaf_.read(most);
    if (leaf_.values()->size() == rows) return leaf_.values();
    std::vector<std::uint32_t> places(rows);
    std::uint32_t next = 0;
    for (std::size_t row = 0; row < rows; ++row)
      places[row] = leaf_.has_value(row) ? next++ : no_row;
    return take_or_null(leaf_.values(), places);
  }

  LeafReader leaf_;
};

// Assembles lists, maps and records from their leaves' levels, as in Dremel.
class NestedReader final : public ParquetColumnReader {
 public:
  NestedReader(ParquetFile& file, int group, const ParquetColumn& column)
      : root_(add_node(file, group, *column.field, column.spec)),
        most_bytes_(enough_bytes + file.record_limit()) {}

 private:
  struct LevelCursor {
    LevelCursor(ParquetFile& file, int group, int leaf, const ColumnSpec& spec)
        : reader(file, group, leaf, spec, LeafReader::Dictionary::expanded) {}

    bool has_more() {
      constexpr std::size_t levels_at_once = 1024;
      if (level < levels) return true;
      level = value = 0;
      return (levels = reader.read(levels_at_once)) > 0;
    }

    LeafReader reader;
    std::size_t levels = 0;
    std::size_t level = 0;
    std::size_t value = 0;
  };

  struct SchemaNode {
    TypeId kind;
    parquet::internal::LevelInfo levels;
    std::size_t first_leaf;
    std::size_t end_leaf = 0;
    std::vector<SchemaNode> children = {};
  };

  SchemaNode add_node(ParquetFile& file, int group, const parquet::arrow::SchemaField& field,
                      const ColumnSpec& spec) {
    SchemaNode node{spec.type.id, field.level_info, leaves_.size()};
    if (field.is_leaf())
      leaves_.push_back(std::make_unique<LevelCursor>(file, group, field.column_index, spec));
    const auto& members = (node.kind == TypeId::map ? field.children[0] : field).children;
    for (std::size_t i = 0; i < members.size(); ++i)
      node.children.push_back(add_node(file, group, members[i], spec.type.members[i]));
    node.end_leaf = leaves_.size();
    if (node.end_leaf == node.first_leaf) throw ArrowFailure("a struct has no members");
    return node;
  }

  LevelCursor& cursor_at(std::size_t leaf) {
    if (!leaves_[leaf]->has_more()) throw ArrowFailure("a column has too few values");
    return *leaves_[leaf];
  }

  // Each leaf below a null or an empty list has one level for it.
  void pass_over(const SchemaNode& node) {
    for (std::size_t leaf = node.first_leaf; leaf < node.end_leaf; ++leaf) {
      LevelCursor& cursor = cursor_at(leaf);
      cursor.value += cursor.reader.has_value(cursor.level++) ? 1U : 0U;
    }
  }

  void append(Bytes& out, const SchemaNode& node) {
    LevelCursor& first = cursor_at(node.first_leaf);
    const int defined = first.reader.definition(first.level);
    const bool is_repeated = node.kind == TypeId::list || node.kind == TypeId::map;
    if (node.children.empty()) {
      first.reader.has_value(first.level) ? append_encoded(out, *first.reader.values(), first.value)
                                          : out.push_back(null_tag);
      return pass_over(node);
    }
    // A list's level is that of its first item.
    if (defined < node.levels.def_level - (is_repeated ? 1 : 0)) {
      out.push_back(null_tag);
      return pass_over(node);
    }
    out.push_back(nested_tag);
    if (!is_repeated) return append_children(out, node);
    if (defined < node.levels.def_level) {
      pass_over(node);
    } else {
      do {
        out.push_back(1);
        append_children(out, node);
        if (out.size() > most_bytes_) return;  // the row is then refused
      } while (first.has_more() && first.reader.repetition(first.level) >= node.levels.rep_level);
    }
    out.push_back(0);
  }

  void append_children(Bytes& out, const SchemaNode& node) {
    for (const SchemaNode& child : node.children) append(out, child);
  }

  ColumnPtr read_next(std::size_t most) override {
    Bytes bytes;
    std::vector<std::size_t> ends;
    while (ends.size() < most && bytes.size() < enough_bytes && leaves_[0]->has_more()) {
      append(bytes, root_);
      ends.push_back(bytes.size());
    }
    const auto column = std::make_shared<Column>(Physical::bytes, ends.size());
    for (std::size_t row = 0, start = 0; row < ends.size(); start = ends[row++]) {
      const std::string_view value = bytes.view().substr(start, ends[row] - start);
      column->values<std::string_view>()[row] = value[0] == null_tag ? std::string_view() : value;
      if (value[0] == null_tag) column->set_null(row);
    }
    column->own_bytes = std::move(bytes);
    return column;
  }

  static constexpr std::size_t enough_bytes = 256 * kib;

  std::vector<std::unique_ptr<LevelCursor>> leaves_;
  SchemaNode root_;
  std::size_t most_bytes_;
};

}  // namespace

std::unique_ptr<ParquetColumnReader> ParquetColumnReader::open(ParquetFile& file, int group,
                                                               const ParquetColumn& column,
                                                               bool prefers_dictionary) {
  if (!column.field->is_leaf()) return std::make_unique<NestedReader>(file, group, column);
  // Numbers are as quick to use as their indices.
  const bool is_text = column.spec.holds_bytes() && column.spec.type.id != TypeId::null;
  return std::make_unique<FlatReader>(file, group, column,
                                      is_text || prefers_dictionary
                                          ? LeafReader::Dictionary::kept
                                          : LeafReader::Dictionary::expanded);
}

std::size_t ParquetColumnReader::prepare(std::uint64_t first, std::size_t most) {
  while (!held_ || first >= first_ + held_->size()) {
    first_ += held_ ? held_->size() : 0;
    held_ = read_next(most);
    if (held_->size() == 0) throw ArrowFailure("a column has too few values");
  }
  return std::min<std::uint64_t>(most, first_ + held_->size() - first);
}

ColumnPtr ParquetColumnReader::read(std::uint64_t first, std::size_t rows) const {
  if (rows == held_->size()) return held_;
  std::vector<std::uint32_t> some(rows);
  std::iota(some.begin(), some.end(), static_cast<std::uint32_t>(first - first_));
  return take(held_, some);
}

}  // namespace rankfold::detail
