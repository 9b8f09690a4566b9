#pragma once

#include "rankfold/store/store.h"

namespace rankfold::detail::s3 {

// Amazon's S3, and servers that speak as it does.
class S3Store final : public Store {
 public:
  bool is_local() const override { return false; }
  std::string absolute(const std::string& name) const override;
  std::vector<InputFile> list(std::span<const std::string> names,
                              const ListOptions& options) const override;
  std::vector<std::string> first_names_in(const std::string& folder) const override;
  std::uint64_t mark(const InputFile& file, int /*rank*/) const override { return file.mark; }
  std::unique_ptr<RangeReader> open(const InputFile& file) const override;
  bool would_replace(const std::string& place, const InputFile& file) const override;
  std::unique_ptr<StagedOutput> stage_output(Comm& comm, StagingOptions options) const override;
};

// Launchers need not pass the environment on, and a rank without it would ask another server.
std::uint64_t server_number();
void check_same_server(std::uint64_t number_of_rank_0);

}  // namespace rankfold::detail::s3
