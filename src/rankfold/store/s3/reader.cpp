#include <cstring>
#include <deque>

#include "rankfold/base/public/sizes.h"
#include "rankfold/base/require.h"
#include "rankfold/store/s3/client.h"
#include "rankfold/store/s3/s3_store.h"
#include "rankfold/system/signals.h"

namespace rankfold::detail::s3 {
namespace {

// A stretch of an object, which moves forward with its reader: chunks that have arrived or are on
// their way. Unless it is told what is coming, it reaches ahead as far as it has been read in
// order.
class Window {
 public:
  explicit Window(const InputFile& file)
      : file_(file), place_(Place::of(file.path)), limit_(file.bytes) {}

  void expect(const ReadAhead& ahead) {
    restart(ahead.begin);
    limit_ = std::min(ahead.end, file_.bytes);
    memory_ = std::max(ahead.memory, 2 * smallest_chunk);
    reach_ = ahead.is_sure ? memory_ : 0;
    if (ahead.is_sure) extend(ahead.begin);
  }
  bool leads_to(std::uint64_t offset) const {
    return offset >= begin_ && offset <= end_ && offset < limit_;
  }

  // At least a byte, from within its limit.
  std::size_t read(std::uint64_t offset, std::span<char> to) {
    if (!leads_to(offset)) restart(offset);
    drop_before(offset);
    reach_ = std::min(memory_, std::max({reach_, offset - start_ + to.size(), smallest_chunk}));
    extend(offset);
    Chunk& chunk =
        *std::ranges::find_if(chunks_, [&](const Chunk& one) { return offset < one.end; });
    const std::size_t within = offset - chunk.begin;
    wait_for(chunk.call, within);
    const std::size_t count = std::min(to.size(), chunk.call.received() - within);
    std::memcpy(to.data(), chunk.bytes.get() + within, count);
    return count;
  }

 private:
  static constexpr std::uint64_t smallest_chunk = 128 * kib;
  static constexpr std::uint64_t chunks_at_once = 6;
  using Buffer = std::unique_ptr<char[]>;

  struct Chunk {
    Chunk(const Window& window, std::uint64_t first, std::uint64_t count, Buffer spare)
        : begin(first),
          end(first + count),
          bytes(spare ? std::move(spare) : Buffer(new char[count])),
          call(window.client_, {"GET", window.place_, "read " + window.file_.path},
               Call::Range{first, {bytes.get(), count}, window.file_.version}) {}

    std::uint64_t begin;
    std::uint64_t end;
    Buffer bytes;
    Call call;
  };

  std::uint64_t largest_chunk() const {
    return std::max<std::uint64_t>(memory_ / chunks_at_once, mib);
  }

  void restart(std::uint64_t offset) {
    chunks_.clear();
    start_ = begin_ = end_ = offset;
    reach_ = 0;
  }

  // Parsers look at the head of a file, and then go back to its start.
  void drop_before(std::uint64_t offset) {
    const std::uint64_t kept = std::min<std::uint64_t>(320 * kib, memory_ / 4);
    while (!chunks_.empty() && chunks_.front().end + kept <= offset) {
      begin_ = chunks_.front().end;
      if (begin_ - chunks_.front().begin == largest_chunk())
        spare_ = std::move(chunks_.front().bytes);
      chunks_.pop_front();
    }
  }

  void extend(std::uint64_t offset) {
    while (end_ < limit_) {
      const std::uint64_t count =
          std::min({reach_ == memory_ ? reach_ : std::max(reach_ / 2, smallest_chunk),
                    largest_chunk(), limit_ - end_});
      const bool is_needed = offset >= end_;
      if (!is_needed && (end_ + count > offset + reach_ || end_ + count > begin_ + memory_)) return;
      chunks_.emplace_back(*this, end_, count,
                           count == largest_chunk() ? std::move(spare_) : nullptr);
      end_ += count;
    }
  }

  void wait_for(const Call& call, std::size_t byte) const {
    client_.wait_until([&] { return call.received() > byte || call.is_over(); },
                       throw_if_interrupted);
    if (call.received() > byte) return;
    const Answer& answer = call.answer();
    if (answer.status == 412 || answer.status == 416 || answer.code() == "NoSuchKey")
      throw Error(file_.path + " was replaced or removed after the job started");
    answer.check(call.request(), client_.settings());
    require(false, "a call that ends well has received its range");
  }

  Client& client_ = Client::of_this_thread();
  const InputFile& file_;
  Place place_;
  std::uint64_t limit_;
  std::uint64_t memory_ = ReadAhead::least_memory;
  std::uint64_t start_ = 0;  // of the reading in order
  std::uint64_t begin_ = 0;
  std::uint64_t end_ = 0;
  std::uint64_t reach_ = 0;
  Buffer spare_;  // of the largest size
  std::deque<Chunk> chunks_;
};

// Every request names the listed version, so all that it gives belongs to that.
class ObjectReader final : public RangeReader {
 public:
  explicit ObjectReader(InputFile file) : file_(std::move(file)) { check_same_server(file_.mark); }

  void expect(const ReadAhead& ahead) const override { expected_.emplace(file_).expect(ahead); }
  void read_at(std::uint64_t offset, char* to, std::size_t count) const override {
    require(offset + count <= file_.bytes, "the range lies within the listed size");
    for (std::size_t done = 0; done < count;) {
      Window& window = expected_ && expected_->leads_to(offset + done) ? *expected_ : other_;
      done += window.read(offset + done, {to + done, count - done});
    }
  }
  void check_unchanged() const override {}

 private:
  InputFile file_;
  mutable std::optional<Window> expected_;
  mutable Window other_{file_};
};

}  // namespace

std::unique_ptr<RangeReader> S3Store::open(const InputFile& file) const {
  return std::make_unique<ObjectReader>(file);
}

}  // namespace rankfold::detail::s3
