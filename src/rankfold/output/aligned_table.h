#pragma once

#include <string>
#include <vector>

namespace rankfold::detail {

// Turns TSV with a header into columns for a terminal. The first thousand lines choose the widths.
class AlignedTable {
 public:
  // Both return what can be shown now.
  std::string add(std::string_view bytes);
  std::string finish();

 private:
  struct AlignedColumn {
    std::size_t width = 0;
    bool has_only_numbers = true;
  };

  std::string take_lines();
  void append_line(std::string_view line, std::string& out) const;

  std::string held_;
  std::size_t lines_ = 0;
  std::vector<AlignedColumn> columns_;
};

}  // namespace rankfold::detail
