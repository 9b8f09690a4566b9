#include "rankfold/input/pipe.h"

#include <fcntl.h>
#include <unistd.h>

#include "rankfold/base/public/strings.h"

namespace rankfold::detail {

ReplayedPipe::ReplayedPipe(Pipes& pipes, const std::string& path, const std::string& name,
                           bool is_look, std::function<void()> waiting)
    : pipes_(pipes), opened_(pipes.opened[name]), is_look_(is_look) {
  if (opened_.has_been_read) {
    if (opened_.rest) kept_.emplace(*opened_.rest, Spool::Reader::keep);
    return;
  }
  if (!opened_.file)
    opened_.file =
        path == "-" ? File::copy_of(STDIN_FILENO, name) : File::open(name, O_RDONLY | O_NONBLOCK);
  source_.emplace(File::copy_of(opened_.file.descriptor(), name), std::move(waiting));
  if (!is_look && pipes.most_kept > 0) opened_.rest = std::make_unique<Spool>(*pipes.pool);
}

std::size_t ReplayedPipe::read(std::span<char> to) {
  std::size_t count = 0;
  if (position_ < opened_.seen.size()) {
    count = opened_.seen.copy(to.data(), to.size(), position_);
  } else if (source_ && !opened_.has_ended) {
    count = read_new(to);
  } else if (kept_ && !kept_->done()) {
    count = kept_->take_some(to.size()).copy(to.data(), to.size());
  }
  position_ += count;
  if (count > 0) is_at_line_start_ = to[count - 1] == '\n';
  return count;
}

std::size_t ReplayedPipe::read_new(std::span<char> to) {
  // An endless pipe ends at a line's end once the reader of the result has gone.
  const auto is_abandoned = [this] { return pipes_.is_abandoned && pipes_.is_abandoned(); };
  do {
    if (is_at_line_start_ && is_abandoned()) return 0;
  } while (pipes_.is_abandoned && !source_->has_bytes_within(20));
  std::string_view bytes(to.data(), source_->read(to));
  opened_.has_ended = bytes.empty();
  if (is_abandoned() && bytes.find('\n') != npos) bytes = bytes.substr(0, bytes.find('\n') + 1);

  if (position_ == 0) first_bytes_ = std::chrono::steady_clock::now();
  if (is_look_) {
    opened_.seen += bytes;
  } else if (opened_.rest && opened_.rest->size() + bytes.size() <= pipes_.most_kept) {
    opened_.rest->append(bytes);
  } else if (!bytes.empty()) {
    opened_.rest.reset();
    pipes_.has_lost_bytes = true;
  }
  return bytes.size();
}

// Sniffing waits longer than a pass, since the bytes that it sees decide how all the rest is read.
bool ReplayedPipe::has_stalled(std::chrono::steady_clock::time_point since) {
  using namespace std::chrono_literals;
  if (!pipes_.is_abandoned || !source_ || opened_.has_ended || position_ < opened_.seen.size())
    return false;
  const auto deadline = is_look_ ? first_bytes_ + 1s : since + 50ms;
  while (!source_->has_bytes_within(std::chrono::steady_clock::now() < deadline ? 10 : 0)) {
    if (std::chrono::steady_clock::now() >= deadline) return true;
  }
  return false;
}

void ReplayedPipe::finish(bool was_stopped) {
  if (is_look_ || opened_.has_been_read) return;
  opened_.has_been_read = true;
  pipes_.has_lost_bytes |= was_stopped && !opened_.has_ended;
  opened_.file = File();
  if (opened_.rest) opened_.rest->seal();
}

}  // namespace rankfold::detail
