#pragma once

#include <rankfold/rankfold.h>
#include <unistd.h>

#include <filesystem>
#include <fstream>
#include <sstream>

#include "support/catch.h"

// A communicator of the launch's first ranks, with a directory that they share.
class Ranks {
 public:
  explicit Ranks(MPI_Comm ranks) : comm(ranks) {
    std::string pattern = std::filesystem::temp_directory_path() / "rankfold-test-XXXXXX";
    directory_ = comm.broadcast(comm.is_root() ? std::string(mkdtemp(pattern.data())) : "");
    settings.quiet = true;
    settings.memory = 4 * rankfold::mib;
    settings.output = {.path = directory_ + "/output", .overwrite = true};
  }
  ~Ranks() {
    comm.barrier();
    if (comm.is_root()) std::filesystem::remove_all(directory_);
  }

  void set_inputs(const std::vector<std::string>& contents) {
    settings.inputs.clear();
    for (const std::string& content : contents) {
      settings.inputs.push_back(directory_ + "/in" + std::to_string(settings.inputs.size()));
      if (comm.is_root()) std::ofstream(settings.inputs.back()) << content;
    }
    comm.barrier();
  }

  // What the job writes.
  std::string run(rankfold::FunctionRef<void(rankfold::Job&)> body) {
    rankfold::run_job(comm, settings, body);
    std::ostringstream text;
    text << std::ifstream(settings.output.path).rdbuf();
    comm.barrier();
    return text.str();
  }

  // What a job without an output returns.
  template <class Body>
  auto result_of(Body body) {
    rankfold::Settings without_output = settings;
    without_output.output = {};
    return rankfold::run_job(comm, without_output, body);
  }

  std::string error_of(rankfold::FunctionRef<void(rankfold::Job&)> body) {
    try {
      run(body);
    } catch (const rankfold::Error& error) {
      return error.what();
    }
    return "no error";
  }

  std::string path(const std::string& name) const { return directory_ + "/" + name; }

  rankfold::Comm comm;
  rankfold::Settings settings;

 private:
  std::string directory_;
};

inline void on_ranks(const std::vector<int>& counts, rankfold::FunctionRef<void(Ranks&)> test) {
  rankfold::Comm world(MPI_COMM_WORLD);
  for (const int count : counts) {
    CAPTURE(count);
    REQUIRE(world.size() >= count);
    MPI_Comm some = MPI_COMM_NULL;
    MPI_Comm_split(world.native(), world.rank() < count ? 0 : MPI_UNDEFINED, 0, &some);
    if (some != MPI_COMM_NULL) {
      Ranks ranks(some);
      test(ranks);
      MPI_Comm_free(&some);
    }
    world.barrier();
  }
}

inline void on_ranks(rankfold::FunctionRef<void(Ranks&)> test) { on_ranks({1, 2, 3, 5}, test); }
