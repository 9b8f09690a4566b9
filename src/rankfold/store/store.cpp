#include "rankfold/store/store.h"

#include <algorithm>
#include <filesystem>

#include "rankfold/store/file_store.h"
#include "rankfold/store/s3/place.h"
#include "rankfold/store/s3/s3_store.h"

namespace rankfold::detail {

const Store& store_of(const std::string& name) {
  static const FileStore files;
  static const s3::S3Store objects;
  plain_name(name);
  return s3::has_scheme(name) ? static_cast<const Store&>(objects) : files;
}

std::string plain_name(const std::string& given) {
  if (!s3::has_scheme(given)) return local_path(given);
  s3::ObjectPath::of(given);
  return given;
}

void check_not_input(const std::string& place, const std::vector<InputFile>& files) {
  const Store& store = store_of(place);
  for (const InputFile& file : files) {
    if (&store_of(file.path) == &store && store.would_replace(place, file))
      throw Error("the output " + place + " would replace the input " +
                  (file.path == "-" ? "/dev/stdin" : file.path));
  }
}

std::string root_of(const std::string& name) {
  const std::string path = plain_name(name);
  std::error_code ignored;
  if (is_glob(path) && !std::filesystem::exists(path, ignored))
    return path.substr(0, path.rfind('/', path.find_first_of("*?[{")) + 1);
  return path.ends_with('/') ? path : path + "/";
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
