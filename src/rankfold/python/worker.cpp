#include "rankfold/python/worker.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <poll.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstring>

namespace rankfold::detail {

Worker::Worker(Comm& comm, const WorkerCommand& command) : comm_(comm) {
  Pipe requests;
  Pipe replies;
  const File errors = File::copy_of(STDERR_FILENO, "standard error");
  Variables variables = command.variables;
  variables.merge(child_environment());
  process_ = spawn(command.arguments, {variables, ".", &requests.reader, &replies.writer, &errors});
  requests_ = std::move(requests.writer);
  replies_ = std::move(replies.reader);
  for (const File* const pipe : {&requests_, &replies_}) {
    pipe->enlarge_pipe();
    fcntl(pipe->descriptor(), F_SETFL, O_NONBLOCK);
  }
}

// With whatever it has started.
Worker::~Worker() {
  if (process_ == 0) return;
  kill(-process_, SIGKILL);
  wait_for_exit(process_);
}

void Worker::wait_for(const File& pipe, short event) {
  for (pollfd wanted{pipe.descriptor(), event, 0}; poll(&wanted, 1, 5) <= 0;) comm_.poll();
}

bool Worker::send(std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t count = write(requests_.descriptor(), bytes.data(), bytes.size());
    if (count < 0 && errno == EPIPE) return false;
    count < 0 ? wait_for(requests_, POLLOUT) : bytes.remove_prefix(static_cast<std::size_t>(count));
  }
  return true;
}

bool Worker::receive(std::size_t size) {
  received_.clear();
  for (char* to = received_.room(size); received_.size() < size;) {
    const ssize_t count = read(replies_.descriptor(), to, size - received_.size());
    if (count == 0) return false;
    count < 0 ? wait_for(replies_, POLLIN) : received_.end_at(to += count);
  }
  return true;
}

Worker::WorkerFailure Worker::explain_end() {
  kill(-process_, SIGKILL);
  const int status = wait_for_exit(std::exchange(process_, 0));
  return {SIZE_MAX,
          WIFSIGNALED(status)
              ? fmt::format("a function's process died: {}", strsignal(WTERMSIG(status)))
              : fmt::format("a function's process ended with status {}", WEXITSTATUS(status))};
}

std::optional<Worker::WorkerFailure> Worker::call(FrameHeader::Kind kind, std::string_view message,
                                                  FunctionRef<void(std::string_view)> take) {
  FrameHeader header{kind, message.size()};
  // One that has failed at its start has said why.
  if (send(bytes_of(&header))) send(message);
  while (receive(sizeof header) && receive((header = load<FrameHeader>(received_.data())).size)) {
    comm_.poll();
    if (header.kind == FrameHeader::Kind::done) return std::nullopt;
    if (header.kind == FrameHeader::Kind::failed)
      return WorkerFailure{load<std::uint64_t>(received_.data()),
                           std::string(received_.view().substr(sizeof(std::uint64_t)))};
    take(received_.view());
  }
  return explain_end();
}

void Worker::finish() {
  requests_ = {};
  receive(1);
}

}  // namespace rankfold::detail
