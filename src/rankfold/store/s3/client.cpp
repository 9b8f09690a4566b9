// Runs S3 requests on libcurl's multi interface, without threads. Failed ones are retried with
// exponential backoff and jitter, and their number adapts to throttling as TCP's window does
// (AIMD).

#include "rankfold/store/s3/client.h"

#include <fmt/format.h>

#include <random>

#include "rankfold/base/public/sizes.h"
#include "rankfold/base/public/strings.h"
#include "rankfold/store/s3/signature.h"
#include "rankfold/store/s3/transfer.h"
#include "rankfold/store/s3/xml.h"

namespace rankfold::detail::s3 {

using namespace std::chrono_literals;

Client::Client()
    : settings_(S3Settings::from(whole_environment())),
      multi_(curl_global_init(CURL_GLOBAL_DEFAULT) == CURLE_OK ? curl_multi_init() : nullptr,
             [](void* multi) { curl_multi_cleanup(multi); }) {
  if (!multi_) throw Error("libcurl cannot start");
  curl_multi_setopt(multi_.get(), CURLMOPT_MAXCONNECTS, 32L);
}

Client& Client::of_this_thread() {
  thread_local Client client;
  return client;
}

// Temporary keys in the credentials file may be renewed during a long job.
bool Client::has_newer_credentials(const Credentials& used) {
  settings_.credentials = S3Settings::from(whole_environment()).credentials;
  return settings_.credentials != used;
}

// One that waits for its reader does not count, or it could hold up the one that is being read.
bool Client::has_room_for_attempt() const {
  const auto is_active = [](const PendingRequest* call) {
    return call->transfer_ && !call->transfer_->is_paused();
  };
  return static_cast<double>(std::ranges::count_if(calls_, is_active) + 1) <= window_;
}

void Client::adjust_window(const HttpResponse& response) {
  if (response.asks_to_slow_down())
    window_ = std::max(1.0, std::min(window_, static_cast<double>(calls_.size())) / 2);
  if (response.is_good()) window_ = std::min(window_ + 1 / window_, widest_window);
}

void Client::advance() {
  // The time in which the job did other things is no stall of the server's.
  const Clock::time_point now = Clock::now();
  const auto passed = std::min<Clock::duration>(now - advanced_at_, 100ms);
  advanced_at_ = now;
  int running = 0;
  if (const CURLMcode code = curl_multi_perform(multi_.get(), &running); code != CURLM_OK)
    throw Error(std::string("libcurl failed: ") + curl_multi_strerror(code));
  Transfer::collect_finished(multi_.get());
  for (PendingRequest* call : calls_) call->progress(passed);
}

void Client::wait_until(FunctionRef<bool()> is_over, Waiting waiting) {
  for (advance(); !is_over(); advance()) {
    waiting();
    curl_multi_poll(multi_.get(), nullptr, 0, 20, nullptr);
  }
}

HttpResponse Client::ask(const HttpRequest& request, Waiting waiting) {
  PendingRequest call(*this, request);
  wait_until([&] { return call.is_over(); }, waiting);
  return call.response();
}

HttpResponse Client::demand(const HttpRequest& request, Waiting waiting) {
  HttpResponse response = ask(request, waiting);
  response.check(request, settings_);
  return response;
}

void Client::ask_all(std::size_t count, FunctionRef<HttpRequest(std::size_t)> make,
                     FunctionRef<void(std::size_t, const HttpRequest&, const HttpResponse&)> take,
                     Waiting waiting) {
  constexpr std::size_t at_once = 8;
  std::map<std::size_t, PendingRequest> open;
  std::exception_ptr failure;
  const auto is_over = [](const auto& entry) { return entry.second.is_over(); };
  for (std::size_t next = 0; !open.empty() || (next < count && !failure);) {
    for (; next < count && !failure && open.size() < at_once; ++next)
      open.try_emplace(next, *this, make(next));
    wait_until([&] { return std::ranges::any_of(open, is_over); }, waiting);
    const auto over = std::ranges::find_if(open, is_over);
    try {
      take(over->first, over->second.request(), over->second.response());
    } catch (const Error&) {
      if (!failure) failure = std::current_exception();
    }
    open.erase(over);
  }
  if (failure) std::rethrow_exception(failure);
}

PendingRequest::PendingRequest(Client& client, HttpRequest request, ByteRange range)
    : client_(client), request_(std::move(request)), range_(std::move(range)) {
  if (request_.method == "PUT") request_.headers.push_back(checksum_header(request_));
  if (client.has_room_for_attempt()) begin_attempt();
  client.calls_.push_back(this);
}

PendingRequest::~PendingRequest() { std::erase(client_.calls_, this); }

void PendingRequest::begin_attempt() {
  attempt_ = request_;
  Transfer::Receive receive_range;
  if (is_ranged()) {
    attempt_.headers.push_back(fmt::format("Range: bytes={}-{}", range_.offset + received_,
                                           range_.offset + range_.bytes - 1));
    if (!range_.etag.empty()) attempt_.headers.push_back("If-Match: \"" + range_.etag + '"');
    receive_range = [this](HttpResponse& response, std::string_view bytes) {
      if (!fits_range(response, bytes.size())) return Transfer::Receipt::refused;
      if (bytes.size() > room()) return Transfer::Receipt::no_room;
      receive(bytes);
      return Transfer::Receipt::taken;
    };
  }
  ++attempts_;
  received_before_ = received_;
  idle_ = 0s;
  moved_before_idle_ = 0;
  used_ = client_.settings_.credentials;
  region_used_ = client_.settings_.signing_region(request_.place.bucket);
  transfer_ = std::make_unique<Transfer>(client_.multi_.get(), client_.settings_, attempt_,
                                         std::move(receive_range));
}

// Not every server or proxy minds If-Match and Range.
bool PendingRequest::fits_range(HttpResponse& response, std::size_t bytes) const {
  bool fits = bytes <= range_.bytes - received_;
  if (received_ == received_before_) {
    const std::uint64_t first = range_.offset + received_;
    const std::string etag = bare_etag(response.header("etag"));
    if (!etag.empty() && !range_.etag.empty() && etag != range_.etag) {
      response.status = 412;
      return false;
    }
    fits &= response.status == 206
                ? response.header("content-range").starts_with(fmt::format("bytes {}-", first))
                : first == 0;
  }
  if (fits) return true;
  response.trouble = "it sent another range than was asked for";
  response.trouble_lasts = true;
  return false;
}

void PendingRequest::receive(std::string_view bytes) {
  while (!bytes.empty()) {
    const std::span<char> to = range_.ring.subspan(received_ % range_.ring.size());
    const std::size_t count = bytes.copy(to.data(), to.size());
    bytes.remove_prefix(count);
    received_ += count;
  }
}

void PendingRequest::progress(Seconds passed) {
  if (!transfer_) {
    if (!is_over_ && Client::Clock::now() >= next_attempt_ && client_.has_room_for_attempt())
      begin_attempt();
    return;
  }
  if (transfer_->is_finished()) return end_attempt(std::move(transfer_->response()));
  if (transfer_->is_paused()) {
    if (2 * room() >= range_.ring.size()) transfer_->resume();
    return;
  }
  // A trickle of data is a stall too. But a server that is joining parts sends single spaces.
  const std::uint64_t least = is_ranged() ? 16 * kib : 1;
  const bool has_moved = transfer_->bytes_moved() >= moved_before_idle_ + least;
  if (has_moved) moved_before_idle_ = transfer_->bytes_moved();
  idle_ = has_moved ? 0s : idle_ + passed;
  if (idle_ < client_.settings_.stall) return;
  HttpResponse stalled;
  stalled.trouble = fmt::format("it stalled for {} s", client_.settings_.stall.count());
  end_attempt(std::move(stalled));
}

void PendingRequest::judge(HttpResponse& response) const {
  if (!response.is_good()) return;
  if (received_ < range_.bytes) response.trouble = "its answer ended early";
  if (request_.expected_root.empty()) return;
  const Xml body(response.body);
  if (body.name() == "Error" && body.text_of("Code") == "PreconditionFailed") {
    response.status = 412;
  } else if (body.name() != request_.expected_root) {
    response.trouble = "its answer is not S3's " + request_.expected_root;
    response.trouble_lasts = ascii_lower(response.body).find("<html") != npos;
  }
}

void PendingRequest::end_attempt(HttpResponse response) {
  transfer_.reset();
  judge(response);
  client_.was_ever_answered_ |= response.status != 0;
  client_.adjust_window(response);
  if (received_ >= received_before_ + 64 * kib) {  // the range's size bounds these
    attempts_ = throttled_attempts_ = 0;
    served_at_ = Client::Clock::now();
  }
  const std::string region = response.region_named();
  const bool has_moved = !region.empty() && region != region_used_;
  if (has_moved) client_.settings_.regions_of_buckets[request_.place.bucket] = region;
  // While the server grows to the load, attempts do not run out.
  const bool is_throttled = response.asks_to_slow_down() &&
                            Client::Clock::now() - served_at_ < client_.settings_.throttled;
  throttled_attempts_ += is_throttled ? 1 : 0;
  response.attempts = attempts_;
  // A server that has never been reached is most likely misspelled.
  const unsigned most = std::min(client_.settings_.attempts, client_.was_ever_answered_ ? ~0U : 4);
  const bool may_have_expired = response.status == 400 || response.status == 403;
  const bool has_all = is_ranged() && received_ == range_.bytes;
  is_over_ = has_all || attempts_ - throttled_attempts_ >= most + (has_moved ? 1 : 0) ||
             !(has_moved || response.is_worth_retrying() ||
               (may_have_expired && client_.has_newer_credentials(used_)));
  response_ = std::move(response);
  if (is_over_) return;
  // Jitter, so that ranks that were throttled together do not retry together.
  const auto longest =
      std::min<Client::Clock::duration>(25ms * (1U << std::min(attempts_, 10U)), 8s);
  next_attempt_ = Client::Clock::now() + longest * (50 + std::random_device()() % 51) / 100;
}

}  // namespace rankfold::detail::s3
