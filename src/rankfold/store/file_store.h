#pragma once

#include "rankfold/store/store.h"

namespace rankfold::detail {

// Local and shared file systems.
class FileStore final : public Store {
 public:
  bool is_local() const override { return true; }
  std::string absolute(const std::string& name) const override;
  std::vector<InputFile> list(std::span<const std::string> names,
                              const ListOptions& options) const override;
  std::vector<std::string> first_names_in(const std::string& folder) const override;
  std::uint64_t mark(const InputFile& file, int rank) const override;
  std::unique_ptr<RangeReader> open(const InputFile& file) const override;
  bool would_replace(const std::string& place, const InputFile& file) const override;
  std::unique_ptr<StagedOutput> stage_output(Comm& comm, StagingOptions options) const override;
};

// Drops file://, and refuses other schemes.
std::string local_path(const std::string& given);

bool is_glob(std::string_view path);
// In byte order, each once. A * also matches a name's first dot.
std::vector<std::string> glob_matches(const std::string& pattern);

// Names that start with a dot or an underscore hold bookkeeping, not data. As in Spark, _key=value
// is a column's folder all the same, and a copy that Hadoop has not finished is left out too.
inline bool is_hidden(std::string_view name) {
  return (name.starts_with('_') && name.find('=') == std::string_view::npos) ||
         (name.starts_with('.') && name != "." && name != "..") || name.ends_with("._COPYING_");
}

}  // namespace rankfold::detail
