// The progress bar on a terminal, and the occasional lines that stand for it in a log.

#include "rankfold/report/progress.h"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <filesystem>

#include "rankfold/base/public/sizes.h"

namespace rankfold::detail {
namespace {

// mpirun gives a rank a pipe for standard error, so its own tells where the text ends up.
bool errors_reach_terminal() {
  if (isatty(STDERR_FILENO) != 0) return true;
  if (std::getenv("OMPI_COMM_WORLD_SIZE") == nullptr) return false;
  std::error_code ignored;
  const auto target = [&](const std::string& process) {
    return std::filesystem::read_symlink("/proc/" + process + "/fd/2", ignored).string();
  };
  return target("self").starts_with("pipe:") &&
         target(std::to_string(getppid())).starts_with("/dev/pts/");
}

// Goes up and then down again, to end in a line feed: Open MPI 5 holds back an unfinished line, and
// may hand it to standard output.
void redraw_line(const std::string& text) {
  std::fprintf(stderr, "\r%s\033[K\033[A\n", text.c_str());
}

std::string show_time(double seconds) {
  if (seconds < 100) return fmt::format("{:.0f} s", seconds);
  return seconds < 6000 ? fmt::format("{:.0f} min", seconds / 60)
                        : fmt::format("{:.1f} h", seconds / 3600);
}

}  // namespace

Progress::Progress(std::string job, bool speaks, bool quiet)
    : job_(std::move(job)),
      speaks_(speaks),
      shown_(speaks && !quiet),
      terminal_(shown_ && errors_reach_terminal()),
      next_second_(terminal_ ? 0.5 : 2) {}

void Progress::set_activity(std::string activity) {
  activity_ = std::move(activity);
  fraction_.reset();
  bytes_.reset();
  activity_start_ = Clock::now();
}

void Progress::set_bytes(std::uint64_t done, std::uint64_t total) {
  bytes_ = {done, total};
  fraction_ = total > 0 ? std::optional(static_cast<double>(done) / static_cast<double>(total))
                        : std::nullopt;
}

std::string Progress::details() const {
  const double done = std::clamp(fraction_.value_or(0), 0.0, 1.0);
  std::string text = fraction_ ? fmt::format(" {:.0f}%", 100 * done) : "";
  if (bytes_)
    text += ", " + show_size(bytes_->first) + (fraction_ ? " of " + show_size(bytes_->second) : "");
  const double spent = seconds_since(activity_start_);
  if (done >= 0.01 && spent >= 0.5) text += ", " + show_time(spent * (1 - done) / done) + " left";
  return text;
}

void Progress::refresh() {
  const double elapsed = seconds_since(start_);
  if (!shown_ || paused_ || elapsed < next_second_) return;
  const double done = std::clamp(fraction_.value_or(0), 0.0, 1.0);
  if (!terminal_) {
    next_second_ = elapsed + std::min(elapsed, 60.0);
    say(fmt::format("{}{}, after {}", activity_, details(), show_time(elapsed)));
    return;
  }
  next_second_ = elapsed + 0.1;
  constexpr std::size_t width = 16;
  const std::string filled(static_cast<std::size_t>(done * width), '#');
  const std::string bar = fraction_ ? fmt::format("[{:.<{}}] ", filled, width) : "";
  redraw_line(fmt::format(
      "{:.79}", fmt::format("{}{:.32}{}", bar, activity_,
                            fraction_ ? details() : details() + ", " + show_time(elapsed))));
  drawn_ = true;
}

void Progress::erase() {
  if (drawn_) redraw_line("");
  drawn_ = false;
}

void Progress::set_paused(bool paused) {
  paused_ = paused;
  erase();
}

void Progress::say(const std::string& line) {
  if (shown_) warn(line);
}

void Progress::warn(const std::string& line) {
  if (!speaks_) return;
  erase();
  std::fprintf(stderr, "rankfold %s: %s\n", job_.c_str(), line.c_str());
}

}  // namespace rankfold::detail
