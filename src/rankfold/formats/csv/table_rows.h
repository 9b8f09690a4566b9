#pragma once

#include <array>

#include "rankfold/formats/csv/delimited.h"
#include "rankfold/formats/table/table_reader.h"

namespace rankfold::detail {

// A shard of a delimited table: its rows, without comments and headers, and held to its layout.
class TableRows : Immovable {
 public:
  TableRows(TableRequest& request, const Layout& shared, ShardReader& shard);

  const Layout& layout() const { return own_ ? *own_ : shared_; }
  Dialect dialect() const { return rules_->dialect; }
  RowSummary summarize();
  std::size_t whole_rows(std::string_view text) const;  // which starts where the shard does

  // The number of cells with which a row takes the fast path, unless it is empty, a comment or a
  // header.
  std::size_t plain_width() const { return quick_cells_; }
  bool is_ordinary(std::string_view raw) const {
    if (raw.empty() || starts_special_[static_cast<unsigned char>(raw[0])] || is_like_header(raw))
        [[unlikely]]
      return false;
    const char separator = dialect().separator;
    return std::ranges::any_of(raw,
                               [=](char c) { return c != separator && c != '"' && !is_space(c); });
  }

  // Calls `visit(cells, raw)`. A BadRecord from it rejects the row.
  template <class Visit>
  void read(RowState state, Visit visit, std::optional<Shortcut> shortcut = std::nullopt,
            std::size_t least_view = 0) {
    request_.found.notes.insert(layout().notes.begin(), layout().notes.end());
    const auto after_a_look = [&](Cells cells, std::string_view raw) __attribute__((noinline)) {
      if (const Cells admitted = admit(cells, raw); !admitted.empty()) visit(admitted, raw);
    };
    read_delimited(
        shard_, dialect(), data_start_, state,
        [&, visit, usual = quick_cells_](Cells cells, std::string_view raw) {
          if (cells.size() != usual || cells.back().empty() || may_be_special(raw)) [[unlikely]]
            return after_a_look(cells, raw);
          visit(cells, raw);
        },
        shortcut, least_view);
  }

 private:
  bool may_be_special(std::string_view raw) const {
    return starts_special_[static_cast<unsigned char>(raw[0])] || is_like_header(raw);
  }
  // One branch, which few rows take.
  bool is_like_header(std::string_view raw) const {
    const bool starts_alike = raw.front() == header_ends_[0];
    const bool ends_alike = raw.back() == header_ends_[1];
    return ((raw.size() == header_.size()) & starts_alike & ends_alike) && raw == header_;
  }
  // The row as the job is to see it, or no cells for one that is passed over.
  Cells admit(Cells cells, std::string_view raw);
  bool is_passed_over(std::string_view raw);
  void check_width(Cells cells, std::string_view raw) const;

  TableRequest& request_;
  const Layout& shared_;
  ShardReader& shard_;
  std::optional<Layout> own_;  // of a part whose header differs from the first's
  const DelimitedLayout* rules_;
  std::uint64_t data_start_;
  bool has_widths_;
  std::size_t quick_cells_;                 // a row of so many needs no closer look
  std::array<bool, 256> starts_special_{};  // by a row's first byte
  std::string_view header_;
  std::array<char, 2> header_ends_{};
  std::vector<std::string_view> changed_;
};

}  // namespace rankfold::detail
