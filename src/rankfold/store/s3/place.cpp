#include "rankfold/store/s3/place.h"

#include <curl/curl.h>

#include <memory>

#include "rankfold/base/public/strings.h"

namespace rankfold::detail::s3 {
namespace {

using CurlText = std::unique_ptr<char, void (*)(void*)>;

}  // namespace

bool has_scheme(std::string_view name) {
  const std::string start = ascii_lower(name.substr(0, 5));
  return start.starts_with("s3:/") || start == "s3a:/" || start == "s3n:/";
}

ObjectPath ObjectPath::of(const std::string& name) {
  const std::size_t start = name.find(':') + 3;
  std::string_view rest = std::string_view(name).substr(std::min(start, name.size()));
  const std::string_view bucket = take_until(rest, "/");
  // Old Hadoop took KEY:SECRET@bucket, where the secret may have slashes. It must not be shown.
  if (bucket.find_first_of(":@") != npos && name.find('@') != npos) {
    throw UsageError(
        "an S3 path holds credentials; leave them out, and set AWS_ACCESS_KEY_ID and "
        "AWS_SECRET_ACCESS_KEY");
  }
  const auto is_allowed = [](char c) {
    return is_letter(c) || is_digit(c) || c == '.' || c == '-' || c == '_';
  };
  if (name.compare(start - 2, 2, "//") != 0 || bucket.empty() || bucket.starts_with('.') ||
      !std::ranges::all_of(bucket, is_allowed))
    throw UsageError(name + " does not start with a bucket's name; write s3://BUCKET/KEY");
  return {name.substr(0, start), std::string(bucket), std::string(rest)};
}

std::string escape_for_query(std::string_view text) {
  if (text.empty()) return "";  // libcurl would measure it with strlen()
  const CurlText escaped(curl_easy_escape(nullptr, text.data(), static_cast<int>(text.size())),
                         curl_free);
  if (!escaped) throw std::bad_alloc();
  return escaped.get();
}

std::string escape_for_path(std::string_view key) {
  std::string path;
  for (std::size_t slash = key.find('/'); slash != npos; slash = key.find('/'))
    path += escape_for_query(take_until(key, "/")) + '/';
  return path + escape_for_query(key);
}

std::string unescape_from_listing(std::string key) {
  std::ranges::replace(key, '+', ' ');
  int size = 0;
  const CurlText plain(curl_easy_unescape(nullptr, key.c_str(), 0, &size), curl_free);
  if (!plain) throw std::bad_alloc();
  return {plain.get(), static_cast<std::size_t>(size)};
}

}  // namespace rankfold::detail::s3
