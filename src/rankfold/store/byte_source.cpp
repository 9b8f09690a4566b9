// Sequential reading of files, pipes and memory, and the buffer that parsers look into.

#include "rankfold/store/byte_source.h"

#include <poll.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <thread>

#include "rankfold/base/require.h"
#include "rankfold/comm/launch/launcher.h"

namespace rankfold::detail {

namespace {

InputFile listed_alone(const std::string& path) {
  auto files = list_inputs({path});
  if (files.size() != 1 || files[0].path != path || files[0].pipe)
    throw Error(path + " is not a regular file");
  files[0].mark = store_of(path).mark(files[0], 0);
  return files[0];
}

}  // namespace

FileSource::FileSource(const std::string& path) : FileSource(listed_alone(path)) {}

std::size_t FileSource::read(std::span<char> to) {
  const std::size_t count = std::min<std::uint64_t>(to.size(), size() - position_);
  file_->read_at(position_, to.data(), count);
  position_ += count;
  return count;
}

bool PipeSource::has_bytes_within(int milliseconds) {
  waiting_();
  pollfd wanted{file_.descriptor(), POLLIN, 0};
  return poll(&wanted, 1, milliseconds) > 0;
}

std::size_t PipeSource::read(std::span<char> to) {
  while (true) {
    if (!has_bytes_within(20)) continue;
    const ssize_t got = ::read(file_.descriptor(), to.data(), to.size());
    if (got == 0 && behind_mpirun()) {
      std::this_thread::sleep_for(std::chrono::milliseconds(50));  // for its signal to arrive
      throw_if_launcher_is_stopping();
    }
    if (got >= 0) {
      position_ += static_cast<std::uint64_t>(got);
      return static_cast<std::size_t>(got);
    }
    if (errno != EINTR && errno != EAGAIN) throw_errno("read", file_.name());
  }
}

std::size_t MemorySource::read(std::span<char> to) {
  const std::size_t count = rest_.copy(to.data(), to.size());
  rest_.remove_prefix(count);
  return count;
}

bool BufferedReader::fill(std::size_t most) {
  if (ended_) return false;
  const std::string_view kept = view();
  if (consumed_ > 0 && !kept.empty()) std::memmove(buffer_.data(), kept.data(), kept.size());
  buffer_.truncate(kept.size());
  consumed_ = 0;
  // Doubling keeps the time for a long record linear, though its parser starts over each time.
  const std::size_t wanted = std::min(std::max(step_, kept.size()), most);
  char* const start = buffer_.room(wanted);
  std::size_t got = 0;
  const auto began = std::chrono::steady_clock::now();
  has_stalled_ = false;
  while (got < wanted && !ended_ && !(has_stalled_ = got > 0 && source_.has_stalled(began))) {
    const std::size_t count = source_.read({start + got, wanted - got});
    ended_ = count == 0;
    got += count;
  }
  buffer_.end_at(start + got);
  return got > 0;
}

std::string_view BufferedReader::peek(std::size_t count) {
  const auto has_enough = [this] {
    return has_stalled_ && std::ranges::count(view(), '\n') >= (view().starts_with('{') ? 1 : 2);
  };
  while (view().size() < count && !has_enough() && fill(std::max(step_, count - view().size()))) {
  }
  return view().substr(0, count);
}

void BufferedReader::seek(std::uint64_t offset) {
  require(file() != nullptr, "the source is a file");
  file()->seek(offset);
  buffer_.clear();
  consumed_ = 0;
  offset_ = file()->position();
  ended_ = false;
}

}  // namespace rankfold::detail
