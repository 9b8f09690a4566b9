#pragma once

// AWS's Signature Version 4. libcurl has it too, but most of its releases get some request wrong.

#include <ctime>

#include "rankfold/store/s3/request.h"

namespace rankfold::detail::s3 {

std::string query_of(const HttpRequest& request);  // escaped and in order, as a signature needs it

// The lines to add to the request's own headers. `url` has no query.
std::vector<std::string> signature_headers(const HttpRequest& request, std::string_view url,
                                           const Credentials& credentials,
                                           const std::string& region, std::time_t now);

// Reads the body. With this line, the server refuses a damaged one.
std::string checksum_header(const HttpRequest& request);

}  // namespace rankfold::detail::s3
