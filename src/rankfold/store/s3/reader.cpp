// Reads an object with ranged GETs and adaptive read-ahead, which hides the server's latency at the
// risk of fetching bytes that go unread.

#include <cstring>
#include <deque>

#include "rankfold/base/public/bytes.h"
#include "rankfold/base/public/sizes.h"
#include "rankfold/base/require.h"
#include "rankfold/store/s3/client.h"
#include "rankfold/store/s3/s3_store.h"
#include "rankfold/system/signals.h"

namespace rankfold::detail::s3 {
namespace {

// A window onto an object, which moves forward with its reader. It has a few long requests under
// way, each through a small buffer. Unless it is told what is coming, it reads ahead as far as it
// has been read in order.
class ReadWindow {
 public:
  explicit ReadWindow(const InputFile& file)
      : file_(file), place_(ObjectPath::of(file.path)), limit_(file.bytes) {}

  void expect(const ReadAhead& ahead) {
    restart(ahead.begin);
    limit_ = std::min(ahead.end, file_.bytes);
    memory_ = std::max<std::uint64_t>(ahead.memory, 128 * kib);
    is_sure_ = ahead.is_sure;
    if (is_sure_) extend(ahead.begin, 0);
  }
  bool leads_to(std::uint64_t offset) const {
    return offset >= begin_ && offset <= end_ && offset < limit_;
  }

  // At least a byte, from within its limit.
  std::size_t read(std::uint64_t offset, std::span<char> to) {
    if (!leads_to(offset)) restart(offset);
    release_before(offset);
    extend(offset, to.size());
    RangeRequest& chunk =
        *std::ranges::find_if(chunks_, [&](const RangeRequest& one) { return offset < one.end; });
    const std::size_t within = offset - chunk.begin;
    wait_for(chunk.call, within);
    const std::size_t at = within % chunk.ring.size();
    const std::size_t count =
        std::min({to.size(), chunk.call.received() - within, chunk.ring.size() - at});
    std::memcpy(to.data(), &chunk.ring[at], count);
    return count;
  }

 private:
  // Servers do best with ranges that match the parts of the upload, and this is their usual size.
  static constexpr std::uint64_t usual_part = 8 * mib;
  static constexpr std::uint64_t shortest_request = 320 * kib;  // more than a parser's head
  static constexpr std::uint64_t most_at_once = 6;

  struct RangeRequest {
    RangeRequest(const ReadWindow& window, std::uint64_t first, std::uint64_t count,
                 std::size_t ring_bytes, Bytes spare)
        : begin(first),
          end(first + count),
          buffer(std::move(spare)),
          ring(buffer.room(ring_bytes), ring_bytes),
          call(window.client_, {"GET", window.place_, "read " + window.file_.path},
               {first, count, ring, window.file_.version}) {}

    std::uint64_t begin;
    std::uint64_t end;
    Bytes buffer;
    std::span<char> ring;
    PendingRequest call;
  };

  std::uint64_t largest_ring() const {
    if (limit_ - start_ <= memory_) return usual_part;
    return std::max(memory_ / most_at_once, std::min<std::uint64_t>(memory_ / 2, mib));
  }

  void restart(std::uint64_t offset) {
    chunks_.clear();
    start_ = begin_ = end_ = offset;
  }

  // A little is kept, since parsers look at the head of a file and then go back to its start.
  void release_before(std::uint64_t offset) {
    const std::uint64_t kept = std::min(shortest_request, largest_ring() / 3);
    begin_ = std::max(begin_, offset - std::min(offset, kept));
    for (; !chunks_.empty() && chunks_.front().end <= begin_; chunks_.pop_front())
      spare_ = std::move(chunks_.front().buffer);
    if (!chunks_.empty()) chunks_.front().call.release(begin_ - chunks_.front().begin);
  }

  void extend(std::uint64_t offset, std::size_t wanted) {
    const std::uint64_t in_order = offset - start_ + wanted;
    while (end_ < limit_) {
      std::uint64_t count = std::min(usual_part - end_ % usual_part, limit_ - end_);
      if (!is_sure_)
        count = std::min(count, std::max({2 * (end_ - start_), wanted, shortest_request}));
      const std::uint64_t ring = std::min(count, largest_ring());
      std::uint64_t held = ring;
      for (const RangeRequest& chunk : chunks_) held += chunk.ring.size();
      const bool is_likely = is_sure_ || (in_order > shortest_request && end_ < offset + in_order);
      if (offset < end_ && (!is_likely || held > memory_ || chunks_.size() >= most_at_once)) return;
      chunks_.emplace_back(*this, end_, count, ring, std::move(spare_));
      end_ += count;
    }
  }

  void wait_for(const PendingRequest& call, std::size_t byte) const {
    client_.wait_until([&] { return call.received() > byte || call.is_over(); },
                       throw_if_interrupted);
    if (call.received() > byte) return;
    const HttpResponse& response = call.response();
    if (response.status == 412 || response.status == 416 || response.code() == "NoSuchKey")
      throw Error(file_.path + " was replaced or removed after the job started");
    response.check(call.request(), client_.settings());
    require(false, "a call that ends well has received its range");
  }

  Client& client_ = Client::of_this_thread();
  const InputFile& file_;
  ObjectPath place_;
  std::uint64_t limit_;
  std::uint64_t memory_ = ReadAhead::least_memory;
  std::uint64_t start_ = 0;  // of the reading in order
  std::uint64_t begin_ = 0;
  std::uint64_t end_ = 0;
  bool is_sure_ = false;
  Bytes spare_;
  std::deque<RangeRequest> chunks_;
};

// Every request names the listed version, so all that it gives belongs to that.
class ObjectReader final : public RangeReader {
 public:
  explicit ObjectReader(InputFile file) : file_(std::move(file)) { check_same_server(file_.mark); }

  void expect(const ReadAhead& ahead) const override { expected_.emplace(file_).expect(ahead); }
  void read_at(std::uint64_t offset, char* to, std::size_t count) const override {
    require(offset + count <= file_.bytes, "the range lies within the listed size");
    if (offset == 0 && count <= 64 * kib && !is_expected(0))
      return void(head(count).copy(to, count));
    fetch(offset, {to, count});
  }
  void check_unchanged() const override {}

 private:
  bool is_expected(std::uint64_t offset) const { return expected_ && expected_->leads_to(offset); }

  void fetch(std::uint64_t offset, std::span<char> to) const {
    for (std::size_t done = 0; done < to.size();)
      done +=
          (is_expected(offset + done) ? *expected_ : other_).read(offset + done, to.subspan(done));
  }

  // Each shard of an object starts with a look at its first bytes.
  const std::string& head(std::size_t count) const {
    auto& [version, bytes] = Client::of_this_thread().last_head;
    if (version == file_.path + file_.version && bytes.size() >= count && !file_.version.empty())
      return bytes;
    version.clear();
    bytes.resize(count);
    fetch(0, bytes);
    version = file_.path + file_.version;
    return bytes;
  }

  InputFile file_;
  mutable std::optional<ReadWindow> expected_;
  mutable ReadWindow other_{file_};
};

}  // namespace

std::unique_ptr<RangeReader> S3Store::open(const InputFile& file) const {
  return std::make_unique<ObjectReader>(file);
}

}  // namespace rankfold::detail::s3
