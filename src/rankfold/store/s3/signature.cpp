// Signs requests with AWS Signature Version 4.

#include "rankfold/store/s3/signature.h"

#include <absl/time/time.h>
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <openssl/evp.h>
#include <openssl/hmac.h>
#include <openssl/md5.h>
#include <openssl/sha.h>

#include <memory>

#include "rankfold/base/public/sizes.h"
#include "rankfold/base/public/strings.h"

namespace rankfold::detail::s3 {
namespace {

using Digest = std::array<unsigned char, SHA256_DIGEST_LENGTH>;

const unsigned char* unsigned_bytes(std::string_view text) {
  return reinterpret_cast<const unsigned char*>(text.data());
}

void check_openssl(bool has_worked) {
  if (!has_worked) throw Error("OpenSSL cannot compute a hash that S3 needs");
}

Digest sha256(std::string_view text) {
  Digest digest{};
  check_openssl(SHA256(unsigned_bytes(text), text.size(), digest.data()) != nullptr);
  return digest;
}

Digest hmac(std::span<const unsigned char> key, std::string_view text) {
  Digest digest{};
  check_openssl(HMAC(EVP_sha256(), key.data(), static_cast<int>(key.size()), unsigned_bytes(text),
                     text.size(), digest.data(), nullptr) != nullptr);
  return digest;
}

std::string in_hex(const Digest& digest) { return fmt::format("{:02x}", fmt::join(digest, "")); }

}  // namespace

std::string query_of(const HttpRequest& request) {
  std::string query;
  for (const auto& [name, value] : request.query)
    query += fmt::format("{}{}={}", query.empty() ? "" : "&", name, escape_for_query(value));
  return query;
}

std::vector<std::string> signature_headers(const HttpRequest& request, std::string_view url,
                                           const Credentials& credentials,
                                           const std::string& region, std::time_t now) {
  constexpr std::string_view payload = "UNSIGNED-PAYLOAD";  // Content-MD5 is signed instead
  take_until(url, "//");
  const std::string_view host = take_until(url, "/");
  const std::string time =
      absl::FormatTime("%Y%m%dT%H%M%SZ", absl::FromTimeT(now), absl::UTCTimeZone());
  std::vector<std::string> added{fmt::format("Host: {}", host), "x-amz-date: " + time,
                                 fmt::format("x-amz-content-sha256: {}", payload)};
  if (!credentials.token.empty()) added.push_back("x-amz-security-token: " + credentials.token);

  std::map<std::string, std::string_view> signed_values;
  for (const auto* lines : {&request.headers, &std::as_const(added)}) {
    for (std::string_view line : *lines) {
      const std::string name = ascii_lower(take_until(line, ":"));
      signed_values[name] = trim(line);
    }
  }
  std::string names;
  std::string headers;
  for (const auto& [name, value] : signed_values) {
    names += (names.empty() ? "" : ";") + name;
    headers += fmt::format("{}:{}\n", name, value);
  }
  const std::string canonical = fmt::format("{}\n/{}\n{}\n{}\n{}\n{}", request.method, url,
                                            query_of(request), headers, names, payload);
  const std::string scope = fmt::format("{}/{}/s3/aws4_request", time.substr(0, 8), region);
  const std::string secret = "AWS4" + credentials.secret;
  Digest key = hmac({unsigned_bytes(secret), secret.size()}, time.substr(0, 8));
  for (const std::string_view part : {region.c_str(), "s3", "aws4_request"}) key = hmac(key, part);
  const Digest signature = hmac(
      key, fmt::format("AWS4-HMAC-SHA256\n{}\n{}\n{}", time, scope, in_hex(sha256(canonical))));
  added.push_back(fmt::format(
      "Authorization: AWS4-HMAC-SHA256 Credential={}/{}, SignedHeaders={}, Signature={}",
      credentials.key_id, scope, names, in_hex(signature)));
  return added;
}

// MD5 is the one checksum that all servers know.
std::string checksum_header(const HttpRequest& request) {
  const std::unique_ptr<EVP_MD_CTX, void (*)(EVP_MD_CTX*)> context(EVP_MD_CTX_new(),
                                                                   EVP_MD_CTX_free);
  check_openssl(context && EVP_DigestInit_ex(context.get(), EVP_md5(), nullptr) == 1);
  std::string block;
  for (std::uint64_t done = 0; done < request.body_bytes; done += block.size()) {
    block.resize(std::min<std::uint64_t>(request.body_bytes - done, 256 * kib));
    request.read_body(done, block);
    check_openssl(EVP_DigestUpdate(context.get(), block.data(), block.size()) == 1);
  }
  std::array<unsigned char, MD5_DIGEST_LENGTH> digest{};
  check_openssl(EVP_DigestFinal_ex(context.get(), digest.data(), nullptr) == 1);
  std::array<unsigned char, 25> base64{};
  EVP_EncodeBlock(base64.data(), digest.data(), digest.size());
  return fmt::format("Content-MD5: {}", reinterpret_cast<const char*>(base64.data()));
}

}  // namespace rankfold::detail::s3
