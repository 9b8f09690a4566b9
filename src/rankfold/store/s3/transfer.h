#pragma once

#include <curl/curl.h>

#include <array>
#include <exception>
#include <memory>

#include "rankfold/base/public/function_ref.h"
#include "rankfold/store/s3/request.h"

namespace rankfold::detail::s3 {

// One attempt at a request, on libcurl. It lives in `multi`, whose owner drives it.
class Transfer : Immovable {
 public:
  // Gets the body of a good response. What it has no room for comes again after resume().
  enum class Receipt { taken, no_room, refused };
  using Receive = std::function<Receipt(HttpResponse&, std::string_view)>;

  Transfer(CURLM* multi, const S3Settings& settings, const HttpRequest& request, Receive receive);
  ~Transfer();

  static void collect_finished(CURLM* multi);
  bool is_finished() const { return is_finished_; }
  bool is_paused() const { return is_paused_; }
  void resume();
  std::uint64_t bytes_moved() const { return bytes_moved_; }
  HttpResponse& response();  // throws what reading the request's body did

 private:
  template <class Value>
  void set(CURLoption option, Value value);
  void add_header(const std::string& line);
  void address(const S3Settings& settings);
  void connect_callbacks();

  void take_header(std::string_view line);
  std::size_t take_body(std::string_view bytes);
  std::size_t give_body(std::span<char> to);
  void finish(CURLcode result);

  CURLM* multi_;
  const HttpRequest& request_;
  Receive receive_;
  std::array<char, CURL_ERROR_SIZE> error_{};
  std::unique_ptr<curl_slist, void (*)(curl_slist*)> headers_{nullptr, curl_slist_free_all};
  std::unique_ptr<CURL, void (*)(CURL*)> easy_{curl_easy_init(), curl_easy_cleanup};
  HttpResponse response_;
  std::uint64_t sent_ = 0;
  std::uint64_t bytes_moved_ = 0;
  std::exception_ptr failure_;
  bool is_finished_ = false;
  bool is_paused_ = false;
};

}  // namespace rankfold::detail::s3
