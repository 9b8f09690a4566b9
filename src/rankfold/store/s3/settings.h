#pragma once

#include <chrono>
#include <map>
#include <string>

#include "rankfold/store/s3/place.h"
#include "rankfold/system/process.h"

namespace rankfold::detail::s3 {

struct Credentials {
  std::string key_id;  // empty if requests are not signed
  std::string secret;
  std::string token;

  bool operator==(const Credentials&) const = default;
};

// What the AWS_* variables and the shared credentials and config files say. Nothing else is asked.
struct S3Settings {
  Credentials credentials;
  std::string region;    // empty if none is set
  std::string endpoint;  // empty for Amazon's own
  std::string addressing_style;
  std::string certificates;
  unsigned attempts = 10;
  // How long a request is tried again while the server asks to slow down, unless attempts are set.
  std::chrono::duration<double> throttled{600};
  std::chrono::duration<double> stall{20};
  std::map<std::string, std::string> regions_of_buckets = {};  // as servers have told them

  static S3Settings from(const Variables& variables);

  std::string signing_region(const std::string& bucket) const;
  std::string server(const std::string& bucket = "") const;
  std::string url_of(const ObjectPath& place) const;
};

bool is_name_of_region(std::string_view text);

}  // namespace rankfold::detail::s3
