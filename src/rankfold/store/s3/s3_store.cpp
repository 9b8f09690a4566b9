#include "rankfold/store/s3/s3_store.h"

#include "rankfold/base/public/hash.h"
#include "rankfold/store/s3/client.h"

namespace rankfold::detail::s3 {

std::string S3Store::absolute(const std::string& name) const {
  return ObjectPath::of(name).canonical_name();
}

bool S3Store::would_replace(const std::string& place, const InputFile& file) const {
  return (absolute(file.path) + "/").starts_with(place + "/");
}

std::uint64_t server_number() { return hash_bytes(Client::of_this_thread().settings().server()); }

void check_same_server(std::uint64_t number_of_rank_0) {
  if (number_of_rank_0 == server_number()) return;
  throw Error(
      "the ranks have different S3 endpoints or regions; pass the AWS_* variables on to all, as "
      "with mpirun -x, or put the settings in ~/.aws/config");
}

}  // namespace rankfold::detail::s3
