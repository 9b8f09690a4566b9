// One HTTP exchange on a libcurl handle, and its callbacks.

#include "rankfold/store/s3/transfer.h"

#include <fmt/format.h>

#include "rankfold/base/public/sizes.h"
#include "rankfold/base/public/strings.h"
#include "rankfold/store/s3/signature.h"

namespace rankfold::detail::s3 {

Transfer::Transfer(CURLM* multi, const S3Settings& settings, const HttpRequest& request,
                   Receive receive)
    : multi_(multi), request_(request), receive_(std::move(receive)) {
  if (!easy_) throw std::bad_alloc();
  address(settings);
  connect_callbacks();
  for (const std::string& line : request.headers) add_header(line);
  set(CURLOPT_HTTPHEADER, headers_.get());
  if (const CURLMcode code = curl_multi_add_handle(multi, easy_.get()); code != CURLM_OK)
    throw Error(fmt::format("cannot {}: {}", request.purpose, curl_multi_strerror(code)));
}

Transfer::~Transfer() { curl_multi_remove_handle(multi_, easy_.get()); }

template <class Value>
void Transfer::set(CURLoption option, Value value) {
  if (const CURLcode code = curl_easy_setopt(easy_.get(), option, value); code != CURLE_OK)
    throw Error(fmt::format("cannot {}: {}", request_.purpose, curl_easy_strerror(code)));
}

void Transfer::add_header(const std::string& line) {
  curl_slist* const list = curl_slist_append(headers_.get(), line.c_str());
  if (list == nullptr) throw std::bad_alloc();
  if (!headers_) headers_.reset(list);
}

// By its defaults, libcurl verifies certificates and follows no redirect.
void Transfer::address(const S3Settings& settings) {
  std::string url = settings.url_of(request_.place);
  if (!settings.credentials.key_id.empty()) {
    for (const std::string& line :
         signature_headers(request_, url, settings.credentials,
                           settings.signing_region(request_.place.bucket), std::time(nullptr)))
      add_header(line);
  }
  if (!request_.query.empty()) url += "?" + query_of(request_);
  set(CURLOPT_URL, url.c_str());
  set(CURLOPT_HTTP_VERSION, long{CURL_HTTP_VERSION_1_1});  // each range has a connection to itself
  set(CURLOPT_USERAGENT, "rankfold/" RANKFOLD_VERSION);
  if (!settings.certificates.empty()) set(CURLOPT_CAINFO, settings.certificates.c_str());
  if (request_.method == "HEAD") set(CURLOPT_NOBODY, 1L);
  if (request_.method == "PUT" || request_.method == "POST") {
    set(CURLOPT_UPLOAD, 1L);
    set(CURLOPT_INFILESIZE_LARGE, static_cast<curl_off_t>(request_.body_bytes));
  }
  set(CURLOPT_CUSTOMREQUEST, request_.method.c_str());
}

void Transfer::connect_callbacks() {
  for (const CURLoption option :
       {CURLOPT_PRIVATE, CURLOPT_HEADERDATA, CURLOPT_WRITEDATA, CURLOPT_READDATA, CURLOPT_SEEKDATA})
    set(option, this);
  set(CURLOPT_ERRORBUFFER, error_.data());
  set(CURLOPT_BUFFERSIZE, static_cast<long>(128 * kib));
  set(
      CURLOPT_HEADERFUNCTION, +[](char* bytes, std::size_t, std::size_t count, void* self) {
        static_cast<Transfer*>(self)->take_header({bytes, count});
        return count;
      });
  set(
      CURLOPT_WRITEFUNCTION, +[](char* bytes, std::size_t, std::size_t count, void* self) {
        return static_cast<Transfer*>(self)->take_body({bytes, count});
      });
  set(
      CURLOPT_READFUNCTION, +[](char* to, std::size_t, std::size_t count, void* self) {
        return static_cast<Transfer*>(self)->give_body({to, count});
      });
  // It starts a body again if a kept connection turns out to be closed.
  set(
      CURLOPT_SEEKFUNCTION, +[](void* self, curl_off_t offset, int) {
        static_cast<Transfer*>(self)->sent_ = static_cast<std::uint64_t>(offset);
        return CURL_SEEKFUNC_OK;
      });
}

void Transfer::take_header(std::string_view line) {
  if (line.starts_with("HTTP/")) {
    take_until(line, " ");
    response_.status = parse_exactly<long>(line.substr(0, 3)).value_or(0);
    response_.headers.clear();
  } else {
    const std::string name = ascii_lower(take_until(line, ":"));
    response_.headers[name] = trim(line);
  }
}

std::size_t Transfer::take_body(std::string_view bytes) {
  constexpr std::size_t longest = 16 * mib;  // several times a page of the longest keys
  bytes_moved_ += bytes.size();
  if (receive_ && response_.is_good()) {
    const Receipt receipt = receive_(response_, bytes);
    is_paused_ = receipt == Receipt::no_room;
    return is_paused_ ? CURL_WRITEFUNC_PAUSE : (receipt == Receipt::taken ? bytes.size() : 0);
  }
  response_.body += bytes;
  return response_.body.size() <= longest ? bytes.size() : 0;
}

void Transfer::resume() {
  is_paused_ = false;
  if (const CURLcode code = curl_easy_pause(easy_.get(), CURLPAUSE_CONT); code != CURLE_OK)
    finish(code);
}

std::size_t Transfer::give_body(std::span<char> to) {
  to = to.first(std::min<std::uint64_t>(to.size(), request_.body_bytes - sent_));
  try {
    if (!to.empty()) request_.read_body(sent_, to);
  } catch (...) {  // it must not pass through libcurl
    failure_ = std::current_exception();
    return CURL_READFUNC_ABORT;
  }
  sent_ += to.size();
  bytes_moved_ += to.size();
  return to.size();
}

void Transfer::collect_finished(CURLM* multi) {
  int left = 0;
  while (const CURLMsg* message = curl_multi_info_read(multi, &left)) {
    void* self = nullptr;
    curl_easy_getinfo(message->easy_handle, CURLINFO_PRIVATE, &self);
    static_cast<Transfer*>(self)->finish(message->data.result);
  }
}

void Transfer::finish(CURLcode result) {
  is_finished_ = true;
  // A server that refuses an upload may hang up in the middle of it.
  if (result == CURLE_OK || !response_.trouble.empty() || response_.status >= 300) return;
  response_.trouble = error_[0] != '\0' ? error_.data() : curl_easy_strerror(result);
  if (result == CURLE_PEER_FAILED_VERIFICATION)
    response_.trouble += "; AWS_CA_BUNDLE can name a certificate to trust";
  response_.trouble_lasts = result == CURLE_PEER_FAILED_VERIFICATION ||
                            result == CURLE_SSL_CACERT_BADFILE || result == CURLE_URL_MALFORMAT ||
                            result == CURLE_WRITE_ERROR;
}

HttpResponse& Transfer::response() {
  if (failure_) std::rethrow_exception(failure_);
  return response_;
}

}  // namespace rankfold::detail::s3
