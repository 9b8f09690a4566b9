#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>

#include "rankfold/base/public/function_ref.h"

namespace rankfold::detail {

using Clock = std::chrono::steady_clock;

inline double seconds_since(Clock::time_point start) {
  return std::chrono::duration<double>(Clock::now() - start).count();
}

// Shows on standard error what a long run is doing: a bar on a terminal, else a line now and then.
class Progress : Immovable {
 public:
  Progress(std::string job, bool speaks, bool quiet);  // one rank speaks
  ~Progress() { erase(); }

  void set_activity(std::string activity);
  void set_status(std::string text) { activity_ = std::move(text); }  // of the same activity
  const std::string& activity() const { return activity_; }
  void set_fraction(double done) { fraction_ = done; }
  void set_bytes(std::uint64_t done, std::uint64_t total);  // 0 if that is unknown
  void refresh();                                           // draws if it is time to
  void use_lines() { terminal_ = false; }                   // for a terminal that a program reads
  void set_paused(bool paused);                             // while results go to standard output
  void silence() { speaks_ = shown_ = false; }
  void say(const std::string& line);
  void warn(const std::string& line);  // even when quiet

 private:
  void erase();
  std::string details() const;

  std::string job_;
  bool speaks_;
  bool shown_;
  bool terminal_;
  bool drawn_ = false;
  bool paused_ = false;
  std::string activity_ = "working";
  std::optional<double> fraction_;
  std::optional<std::pair<std::uint64_t, std::uint64_t>> bytes_;
  Clock::time_point start_ = Clock::now();
  Clock::time_point activity_start_ = start_;
  double next_second_;
};

}  // namespace rankfold::detail
