#pragma once

#include <functional>

#include "rankfold/base/public/bytes.h"
#include "rankfold/report/progress.h"
#include "rankfold/streaming/tasks/workspace.h"

namespace rankfold::detail::streaming {

// A running command. Its three streams are pumped together, so that none can block another.
class Child : Immovable {
 public:
  struct Handlers {
    std::function<void(std::string_view whole_lines)> output;
    std::function<void(std::string_view whole_lines)> errors;
    std::function<void()> waiting;  // called many times a second
  };

  struct Rules {
    std::size_t line_limit;
    bool status_matters;
    double timeout_seconds;  // without reading or writing; 0 for none
  };

  Child(const std::vector<std::string>& argv, SpawnOptions options, const Workspace& workspace,
        Rules rules, Handlers handlers);
  ~Child();

  // What it does not read before closing its input is dropped.
  void write(std::string_view bytes);
  bool is_reading() const { return static_cast<bool>(input_); }
  // Reads its output to the end, as a shell does, and then kills the processes that it left
  // running. Returns its status as waitpid() gives it.
  int finish();
  bool timed_out() const { return timed_out_; }  // and was killed

 private:
  struct ChildStream {
    File file;
    Bytes pending;
  };
  bool pump(std::string_view& unwritten);
  void read_from(ChildStream& stream);
  void deliver(ChildStream& stream, std::size_t length);
  std::optional<bool> succeeded() const;  // nothing while it runs
  bool is_over() const;
  void check_timeout();
  int reap();

  const Workspace& workspace_;
  Rules rules_;
  Handlers handlers_;
  File input_;
  ChildStream output_;
  ChildStream errors_;
  pid_t process_ = 0;
  Clock::time_point last_sign_of_life_ = Clock::now();
  bool timed_out_ = false;
};

}  // namespace rankfold::detail::streaming
