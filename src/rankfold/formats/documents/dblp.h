#pragma once

// Lines of id:::author::author:::title.

#include <string>
#include <string_view>
#include <vector>

namespace rankfold::detail {

bool looks_like_dblp(std::string_view line);

struct DblpEntry {
  std::string_view id;
  std::vector<std::string> authors;  // each once
  std::string title;

  void parse(std::string_view line);  // decodes entities; throws a BadRecord
};

}  // namespace rankfold::detail
