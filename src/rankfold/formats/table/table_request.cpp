#include "rankfold/formats/table/table_request.h"

#include <fmt/format.h>

#include "rankfold/columns/name_index.h"
#include "rankfold/formats/table/folders.h"

namespace rankfold::detail {

TableFindings operator+(TableFindings a, const TableFindings& b) {
  a.empty_rows += b.empty_rows;
  a.empty_cells += b.empty_cells;
  a.comments += b.comments;
  a.repeated_headers += b.repeated_headers;
  a.json_records += b.json_records;
  a.records_with.resize(std::max(a.records_with.size(), b.records_with.size()));
  for (std::size_t i = 0; i < b.records_with.size(); ++i) a.records_with[i] += b.records_with[i];
  if (a.json_names.empty()) a.json_names = b.json_names;
  a.notes.insert(b.notes.begin(), b.notes.end());
  for (const auto& [column, seen] : b.candidates) a.candidates[column].add(seen);
  return a;
}

bool TableRequest::is_folder_key(const std::string& file, const std::string& name) const {
  std::vector<std::string> keys = folder_keys;
  for (Folder& folder : folders_of(file, roots)) keys.push_back(std::move(folder.key));
  return !keys.empty() && NameIndex(keys).find(name);
}

void TableRequest::note_candidates(const Layout& layout, std::size_t slot,
                                   const CellParser& parser) {
  if (!parser.seen().tells_something()) return;
  layout.is_shared ? found.candidates[fmt::format("{}\n{}", layout.name, slot)].add(parser.seen())
                   : parser.seen().check(layout.name);
}

}  // namespace rankfold::detail
