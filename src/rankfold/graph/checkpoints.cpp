#include "rankfold/graph/checkpoints.h"

#include <fcntl.h>
#include <fmt/format.h>

#include <filesystem>

#include "rankfold/base/strings.h"

namespace rankfold {
namespace {

namespace fs = std::filesystem;

constexpr const char* state_format = "rankfold state";
constexpr std::uint64_t state_format_version = 1;

Progression progression_in(const Hdf5Reader& file) {
  return {file.integer("iteration"), file.real("change"), file.real("least_earlier_change")};
}

}  // namespace

Checkpoints::Checkpoints(Engine& engine, std::string directory, std::string run)
    : engine_(engine), directory_(std::move(directory)), run_(std::move(run)) {
  if (engine.comm.is_root()) inspect();
  auto shared = std::tie(has_graph_, iterations_, newest_.iteration, newest_.change,
                         newest_.least_earlier_change);
  shared = engine.comm.broadcast(
      std::tuple<bool, std::vector<std::uint64_t>, std::uint64_t, double, double>(shared));
}

std::string Checkpoints::state_path(std::uint64_t iteration) const {
  return fmt::format("{}/state-{:06}.h5", directory_, iteration);
}

void Checkpoints::check_run(const Hdf5Reader& file) const {
  if (file.has("run") && file.text("run") == run_) return;
  throw Error(file.path() +
              " is the checkpoint of another run: the inputs or the options differ. Remove it, or "
              "name another --checkpoint directory");
}

void Checkpoints::inspect() {
  std::error_code error;
  fs::create_directories(directory_, error);
  if (error) throw Error("cannot write " + directory_ + ": " + error.message());
  std::vector<fs::path> unfinished;
  for (const fs::directory_entry& entry : fs::directory_iterator(directory_)) {
    const fs::path& path = entry.path();
    const std::string name = path.filename();
    if ((name.starts_with(".state-") || name.starts_with(".graph.h5.")) &&
        name.find(".tmp") != npos)
      unfinished.push_back(path);
    if (!name.starts_with("state-")) continue;
    const auto iteration = parse_exactly<std::uint64_t>(path.stem().string().substr(6));
    if (iteration && name == fs::path(state_path(*iteration)).filename())
      iterations_.push_back(*iteration);
  }
  std::ranges::sort(iterations_, std::greater{});
  has_graph_ = fs::exists(graph_path());

  // Damage is reported when the file is loaded.
  const auto unless_damaged = [](auto look) {
    try {
      look();
    } catch (const DamagedData&) {
      return;
    }
  };
  for (const std::uint64_t iteration : iterations_) {
    unless_damaged([&] {
      const Hdf5Reader file(state_path(iteration));
      file.require_format(state_format, state_format_version);
      check_run(file);
      if (newest_.iteration == 0) newest_ = progression_in(file);
    });
  }
  if (has_graph_) unless_damaged([&] { check_run(Hdf5Reader(graph_path())); });
  for (const fs::path& path : unfinished) fs::remove(path, error);
}

std::optional<Adjacency> Checkpoints::load_graph(std::size_t bytes_per_vertex) {
  try {
    if (has_graph_) return read_graph_file(engine_, graph_path(), bytes_per_vertex);
  } catch (const DamagedData& damage) {
    engine_.report.progress().warn(fmt::format("{}; reading the input again", damage.what()));
  }
  return std::nullopt;
}

void Checkpoints::save_graph(const Adjacency& graph) {
  Output output(engine_.comm, {.path = graph_path(), .overwrite = has_graph_});
  write_graph_file(engine_, graph, output, run_);
  Output::publish({&output});
}

std::optional<Progression> Checkpoints::load_state(const Ownership& vertices, VertexState state) {
  for (const std::uint64_t iteration : iterations_) {
    try {
      Progression progression;
      std::uint64_t missing = 0;  // from the checksum; the ranks' parts cancel it
      agree_on_damage(engine_.comm, state_path(iteration), [&] {
        const Hdf5Reader file(state_path(iteration));
        check_run(file);
        progression = progression_in(file);
        if (file.size_of("state") != vertices.total())
          file.damaged("it has the wrong number of vertices");
        file.read("state", state.element, vertices.first(), state.words, vertices.count());
        missing = (engine_.comm.is_root() ? file.stored_checksum("state") : 0) -
                  checksum_of(state.element, vertices.first(), state.words, vertices.count());
      });
      if (engine_.comm.sum(missing) != 0)
        throw DamagedData(state_path(iteration), "its checksum is wrong");
      // From here on the whole one comes first, so that it is the one kept.
      std::iter_swap(iterations_.begin(),
                     std::ranges::find(iterations_, progression.iteration = iteration));
      return progression;
    } catch (const DamagedData& damage) {
      engine_.report.progress().warn(fmt::format(
          "{}; going back to the checkpoint before it, or to the start", damage.what()));
    }
  }
  return std::nullopt;
}

void Checkpoints::save_state(const Ownership& vertices, VertexState state,
                             const Progression& progression) {
  const Phase phase(engine_.report, "checkpoint");
  Output output(engine_.comm, {.path = state_path(progression.iteration), .overwrite = true});
  Hdf5Writer file(engine_.comm, output, state_format, state_format_version);
  file.set("run", run_);
  file.set("iteration", progression.iteration);
  file.set("change", progression.change);
  file.set("least_earlier_change", progression.least_earlier_change);
  file.write("state", state.element, state.words, vertices.count());
  file.finish();
  Output::publish({&output});

  std::erase(iterations_, progression.iteration);
  iterations_.insert(iterations_.begin(), progression.iteration);
  for (std::error_code ignored; iterations_.size() > 2; iterations_.pop_back()) {
    if (engine_.comm.is_root()) fs::remove(state_path(iterations_.back()), ignored);
  }
}

}  // namespace rankfold
