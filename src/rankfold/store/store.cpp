#include "rankfold/store/store.h"

#include <algorithm>

#include "rankfold/store/file_store.h"

namespace rankfold::detail {

const Store& store_of(const std::string& name) {
  static const FileStore files;
  local_path(name);
  return files;
}

std::vector<InputFile> list_inputs(const std::vector<std::string>& names,
                                   const ListOptions& options) {
  std::vector<InputFile> files;
  for (auto first = names.begin(); first != names.end();) {
    const Store& store = store_of(*first);
    const auto last = std::find_if(
        first, names.end(), [&](const std::string& name) { return &store_of(name) != &store; });
    std::ranges::move(store.list({first, last}, options), std::back_inserter(files));
    first = last;
  }
  return files;
}

}  // namespace rankfold::detail
