#pragma once

#include <string>
#include <string_view>

#include "rankfold/base/public/error.h"

namespace rankfold::detail::s3 {

// An object or a prefix.
struct ObjectPath {
  std::string scheme;  // as the user wrote it, with ://
  std::string bucket;
  std::string key;

  // Throws a UsageError for a name without a bucket, and for one that holds credentials.
  static ObjectPath of(const std::string& name);

  std::string name() const { return scheme + bucket + "/" + key; }
  std::string canonical_name() const { return "s3://" + bucket + "/" + key; }
  ObjectPath with_key(std::string other) const { return {scheme, bucket, std::move(other)}; }
};

// Whether it starts with s3:, s3a: or s3n:, and a slash.
bool has_scheme(std::string_view name);

// Percent-encoded as a signature needs it.
std::string escape_for_query(std::string_view text);
std::string escape_for_path(std::string_view key);
std::string unescape_from_listing(std::string key);

}  // namespace rankfold::detail::s3
