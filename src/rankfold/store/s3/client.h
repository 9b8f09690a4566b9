#pragma once

#include <chrono>
#include <functional>
#include <memory>
#include <vector>

#include "rankfold/base/public/function_ref.h"
#include "rankfold/store/s3/request.h"

namespace rankfold::detail::s3 {

class PendingRequest;
class Transfer;

// Is called often during a wait, and may throw to end it.
using Waiting = FunctionRef<void()>;
inline void to_the_end() {}

// A thread's connections. It has no thread of its own: calls move on whenever it is asked to
// advance, and meanwhile the sockets' buffers fill.
class Client : Immovable {
 public:
  static Client& of_this_thread();

  const S3Settings& settings() const { return settings_; }

  std::pair<std::string, std::string> last_head;  // an object's name and ETag, and its first bytes

  void advance();  // does not block
  void wait_until(FunctionRef<bool()> is_over, Waiting waiting);

  HttpResponse ask(const HttpRequest& request, Waiting waiting);     // whatever it is
  HttpResponse demand(const HttpRequest& request, Waiting waiting);  // throws unless it is good
  // Makes `count` requests, several at a time. If `take` throws, no more are begun, but it still
  // gets the responses to those that have been.
  void ask_all(std::size_t count, FunctionRef<HttpRequest(std::size_t)> make,
               FunctionRef<void(std::size_t, const HttpRequest&, const HttpResponse&)> take,
               Waiting waiting);

 private:
  friend class PendingRequest;
  using Clock = std::chrono::steady_clock;

  Client();
  bool has_newer_credentials(const Credentials& used);
  bool has_room_for_attempt() const;
  void adjust_window(const HttpResponse& response);

  S3Settings settings_;
  std::unique_ptr<void, void (*)(void*)> multi_;
  std::vector<PendingRequest*> calls_;
  Clock::time_point advanced_at_;
  bool was_ever_answered_ = false;
  // How many attempts may be under way. As in TCP, it halves when the server asks to slow down, and
  // grows again with each success.
  static constexpr double widest_window = 64;
  double window_ = widest_window;
};

// A request that is under way, and is tried again while that may help. Destroying it ends it.
class PendingRequest : Immovable {
 public:
  // A part of an object. A later attempt asks only for what is missing.
  struct ByteRange {
    std::uint64_t offset = 0;
    std::uint64_t bytes = 0;
    std::span<char> ring;  // they go round in it, and wait while it is full
    std::string etag;      // any other version answers 412
  };

  PendingRequest(Client& client, HttpRequest request, ByteRange range);
  PendingRequest(Client& client, HttpRequest request)
      : PendingRequest(client, std::move(request), {0, 0, {}, ""}) {}
  ~PendingRequest();

  const HttpRequest& request() const { return request_; }
  bool is_over() const { return is_over_; }
  const HttpResponse& response() const { return response_; }  // once it is over
  std::size_t received() const { return received_; }
  void release(std::size_t bytes) { released_ = bytes; }  // the first so many may be overwritten

 private:
  friend class Client;
  using Seconds = std::chrono::duration<double>;

  void progress(Seconds passed);
  void begin_attempt();
  bool is_ranged() const { return range_.bytes > 0; }
  std::size_t room() const { return range_.ring.size() + released_ - received_; }
  bool fits_range(HttpResponse& response, std::size_t bytes) const;
  void receive(std::string_view bytes);
  void judge(HttpResponse& response) const;
  void end_attempt(HttpResponse response);

  Client& client_;
  HttpRequest request_;
  ByteRange range_;
  HttpRequest attempt_;
  Credentials used_;
  std::string region_used_;
  Client::Clock::time_point served_at_ = Client::Clock::now();  // or begun
  std::unique_ptr<Transfer> transfer_;
  HttpResponse response_;
  bool is_over_ = false;
  unsigned attempts_ = 0;
  unsigned throttled_attempts_ = 0;  // of those
  Client::Clock::time_point next_attempt_;
  std::size_t received_ = 0;
  std::size_t released_ = 0;
  std::size_t received_before_ = 0;  // this attempt
  Seconds idle_{0};
  std::uint64_t moved_before_idle_ = 0;
};

}  // namespace rankfold::detail::s3
