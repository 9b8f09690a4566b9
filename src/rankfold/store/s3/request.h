#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <span>
#include <string>
#include <vector>

#include "rankfold/store/s3/settings.h"

namespace rankfold::detail::s3 {

struct HttpRequest {
  std::string method;
  ObjectPath place;
  std::string purpose;                            // for messages: "cannot PURPOSE: ..."
  std::map<std::string, std::string> query = {};  // a signature needs it in order
  std::vector<std::string> headers = {};
  std::uint64_t body_bytes = 0;
  std::function<void(std::uint64_t offset, std::span<char> to)> read_body = nullptr;
  // The root element of a good response, for requests that can fail after they have answered 200.
  std::string expected_root = {};

  void set_body(std::string text);
};

struct HttpResponse {
  long status = 0;                             // 0 if none came
  std::map<std::string, std::string> headers;  // by their names in lower case
  std::string body;
  std::string trouble;  // why it is missing or incomplete
  bool trouble_lasts = false;
  unsigned attempts = 0;

  bool is_good() const { return trouble.empty() && status / 100 == 2; }
  bool is_worth_retrying() const;
  bool asks_to_slow_down() const { return status == 503 || status == 429; }
  std::string region_named() const;  // by a refusal, as the bucket's own
  std::string header(const std::string& name) const;
  std::string code() const;  // S3's name for an error
  // Throws an Error unless it is good. The message has none of the credentials.
  void check(const HttpRequest& request, const S3Settings& settings) const;
};

// Without quotes, which servers give it in some places only.
std::string bare_etag(std::string etag);

}  // namespace rankfold::detail::s3
