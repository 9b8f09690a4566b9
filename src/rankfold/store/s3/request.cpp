#include "rankfold/store/s3/request.h"

#include <fmt/format.h>

#include "rankfold/base/public/strings.h"
#include "rankfold/store/s3/xml.h"

namespace rankfold::detail::s3 {
namespace {

// Some errors repeat the request's headers.
std::string safe_to_show(std::string text, const Credentials& credentials) {
  for (const std::string& secret : {credentials.token, credentials.secret, credentials.key_id}) {
    constexpr std::size_t shortest = 6;  // a test server's short key would match inside words
    if (secret.size() < shortest) continue;
    for (std::size_t at = text.find(secret); at != npos; at = text.find(secret, at + 8))
      text.replace(at, secret.size(), "(hidden)");
  }
  std::ranges::replace_if(
      text, [](char c) { return c < ' ' || c > '~'; }, ' ');
  return std::string(trim(text.substr(0, 200)));
}

std::string cause_of(const HttpResponse& response, const HttpRequest& request,
                     const S3Settings& settings) {
  const auto safe = [&](std::string text) {
    return safe_to_show(std::move(text), settings.credentials);
  };
  const std::string server = settings.server(request.place.bucket);
  const Xml error(response.body);
  const std::string code = safe(error.text_of("Code"));
  const std::string message = safe(error.text_of("Message"));
  const std::string words = fmt::format("{}{}{}{}{}", response.status, code.empty() ? "" : " ",
                                        code, message.empty() ? "" : ": ", message);
  if (!response.trouble.empty() && code.empty()) return server + ": " + safe(response.trouble);
  if (code == "NoSuchBucket")
    return fmt::format("there is no bucket {} at {}", request.place.bucket, server);
  if (response.status / 100 == 3) {
    return fmt::format(
        "{} sends the request elsewhere ({}), and Rankfold follows no redirect; check AWS_REGION "
        "and AWS_ENDPOINT_URL",
        server, response.status);
  }
  if (response.status != 401 && response.status != 403)
    return fmt::format("{} answers {}", server, words);
  return fmt::format("access was refused ({}){}", words,
                     settings.credentials.key_id.empty()
                         ? "; this rank found no credentials, so set AWS_PROFILE, or "
                           "AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY"
                         : "");
}

}  // namespace

void HttpRequest::set_body(std::string text) {
  body_bytes = text.size();
  read_body = [text = std::move(text)](std::uint64_t offset, std::span<char> to) {
    text.copy(to.data(), to.size(), offset);
  };
}

bool HttpResponse::is_worth_retrying() const {
  if (!trouble.empty()) return !trouble_lasts;
  return (status >= 500 && status != 501) || status == 408 || status == 429 ||
         (status == 400 && code() == "RequestTimeout");
}

std::string HttpResponse::region_named() const {
  if (status / 100 != 3 && status != 400) return "";
  std::string region = header("x-amz-bucket-region");
  if (region.empty()) region = Xml(body).text_of("Region");
  return is_name_of_region(region) ? region : "";
}

std::string HttpResponse::header(const std::string& name) const {
  const auto found = headers.find(name);
  return found == headers.end() ? "" : found->second;
}

std::string HttpResponse::code() const { return Xml(body).text_of("Code"); }

void HttpResponse::check(const HttpRequest& request, const S3Settings& settings) const {
  if (is_good()) return;
  throw Error(fmt::format("cannot {}{}: {}", request.purpose,
                          attempts > 1 ? fmt::format(" in {} attempts", attempts) : "",
                          cause_of(*this, request, settings)));
}

std::string bare_etag(std::string etag) {
  std::erase(etag, '"');
  return etag;
}

}  // namespace rankfold::detail::s3
