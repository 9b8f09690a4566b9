// Usage: mpirun -n N job_server ADDRESS
//
// Runs one `rankfold` command line after another on ranks that stay alive, since starting MPI takes
// far longer than a test's job. in_process.py is the other end.
//
// For a job on n ranks, each of the first n gets four files: its three standard streams, and these
// words with a zero after each. It replies with its exit status, as a byte.
//
// | Words        | Hold                                         |
// |--------------|----------------------------------------------|
// | 3            | n, a signal to raise first or 0, a directory |
// | 1            | how many words the command line has          |
// | so many      | the command line                             |
// | all the rest | the environment, as NAME=VALUE               |

#include <unistd.h>

#include <clocale>
#include <filesystem>

#include "jobs.h"
#include "rankfold/comm/launch/environment.h"
#include "rankfold/job/run_request.h"
#include "rankfold/system/local_socket.h"
#include "rankfold/system/signals.h"

using namespace rankfold;
using namespace rankfold::detail;

namespace {

void use_as_streams(std::span<const File> files) {
  for (int number = 0; number <= STDERR_FILENO; ++number) dup2(files[number].descriptor(), number);
}

Status run_job_in(std::string_view text, const std::vector<MPI_Comm>& of_size) {
  const auto next = [&] { return std::string(take_until(text, {"\0", 1})); };
  Comm comm(of_size.at(std::stoul(next())));
  clear_checkpoint_request();
  raise(std::stoi(next()));
  std::filesystem::current_path(next());
  std::vector<std::string> command_line(std::stoul(next()));
  std::ranges::generate(command_line, next);
  clearenv();
  while (!text.empty()) {
    const std::string name(take_until(text, "="));
    setenv(name.c_str(), next().c_str(), 1);
  }
  const std::vector<Command> commands = jobs::all();
  return status_of(comm, [&] { run_request(comm, request_in(command_line, commands)); });
}

}  // namespace

int main(int /*argc*/, char** argv) {
  std::setlocale(LC_CTYPE, "C.UTF-8");
  const Environment environment;
  const Comm world(MPI_COMM_WORLD);
  std::vector<MPI_Comm> of_size(world.ranks() + 1);
  for (int size = 1; size <= world.size(); ++size)
    MPI_Comm_split(MPI_COMM_WORLD, world.rank() < size ? 0 : MPI_UNDEFINED, 0, &of_size[size]);

  const std::array own{File::copy_of(0, "input"), File::copy_of(1, "output"),
                       File::copy_of(2, "errors")};
  const File socket = connect_locally(argv[1]);
  socket.write(std::string(1, static_cast<char>(world.rank())));
  while (true) {
    std::vector<File> files = receive_files(socket);
    if (files.size() < 4) return 0;
    use_as_streams(files);
    const Status status = run_job_in(files[3].content(), of_size);
    use_as_streams(own);
    files.clear();
    socket.write(std::string(1, static_cast<char>(status)));
  }
}
