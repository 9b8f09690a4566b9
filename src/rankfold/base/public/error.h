#pragma once

#include <stdexcept>
#include <string>
#include <string_view>

namespace rankfold {

// A process's exit status.
enum class Status { done = 0, failed = 1, usage = 2, checkpointed = 75 };

// Stops the job on every rank. The message is shown to the user once.
class Error : public std::runtime_error {
 public:
  explicit Error(const std::string& message, Status status = Status::failed)
      : std::runtime_error(message), status_(status) {}
  Status status() const { return status_; }

 private:
  Status status_;
};

class UsageError : public Error {
 public:
  explicit UsageError(const std::string& message) : Error(message, Status::usage) {}
};

// Thrown by a parser or a mapper. The reader adds file and line, or skips the record.
class BadRecord : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

namespace detail {
// Gets file and line as a BadRecord does, but stops the job even under --skip-bad. It is for a
// record that may well be good, such as an ambiguous date.
class UnskippableRecord : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};
}  // namespace detail

// Throws "cannot ACTION NAME: " and the text of errno.
[[noreturn]] void throw_errno(std::string_view action, std::string_view name);

// The start of a user's text, in quotes and safe to show on a terminal.
std::string excerpt(std::string_view text);

}  // namespace rankfold
