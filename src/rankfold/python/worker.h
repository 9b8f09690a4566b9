#pragma once

#include "rankfold/columns/arrow/message.h"
#include "rankfold/engine/engine.h"
#include "rankfold/system/process.h"

namespace rankfold::detail {

struct WorkerCommand {
  std::vector<std::string> arguments;
  Variables variables;  // beside the rank's own
};

// A Python process that runs one function for one rank, and takes turns with it on its core. So the
// rank can serve others and notice their failures during a long call, and the libraries that a
// function loads never meet the rank's own.
class Worker : Immovable {
 public:
  struct WorkerFailure {
    std::size_t row;  // in the last batch
    std::string reason;
  };

  Worker(Comm& comm, const WorkerCommand& command);
  ~Worker();

  // Gives `take` each message that the worker sends before it waits again.
  std::optional<WorkerFailure> call(FrameHeader::Kind kind, std::string_view message,
                                    FunctionRef<void(std::string_view)> take);
  void finish();  // lets it end by itself

 private:
  void wait_for(const File& pipe, short event);
  bool send(std::string_view bytes);
  bool receive(std::size_t size);
  WorkerFailure explain_end();

  Comm& comm_;
  File requests_;
  File replies_;
  pid_t process_;
  Bytes received_;
};

}  // namespace rankfold::detail
