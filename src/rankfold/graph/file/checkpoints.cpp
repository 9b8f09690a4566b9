// Checkpoints of a vertex program. The graph is saved once and the state many times. The last two
// states are kept, so a damaged one costs one interval.

#include "rankfold/graph/file/checkpoints.h"

#include <fmt/format.h>

#include <filesystem>

#include "rankfold/base/public/strings.h"
#include "rankfold/system/file_status.h"

namespace rankfold::detail {
namespace {

namespace fs = std::filesystem;

constexpr const char* state_format = "rankfold state";
constexpr std::uint64_t state_version_of_one_number = 1;
constexpr std::uint64_t state_format_version = 2;
constexpr const char* effects_array = "effects";  // in a graph, unless 0.1.0 saved it

Iteration iteration_of(const Hdf5Reader& file) {
  return {file.integer("iteration"), file.real("change"), file.real("least_earlier_change")};
}

std::string state_name(std::uint64_t iteration) { return fmt::format("state-{:06}.h5", iteration); }

std::optional<std::uint64_t> iteration_in(const fs::path& path) {
  if (!path.filename().string().starts_with("state-")) return std::nullopt;
  const auto iteration = parse_exactly<std::uint64_t>(path.stem().string().substr(6));
  return iteration && path.filename() == state_name(*iteration) ? iteration : std::nullopt;
}

bool is_among(const std::string& path, const GraphInputs& inputs) {
  const auto status = fresh_status(path);
  const auto is_it = [&](const InputFile& file) {
    return file.inode == status->inode && fs::equivalent(file.path, path);
  };
  return status && std::ranges::any_of(std::array{inputs.edges, inputs.vertices, inputs.redirects},
                                       [&](const Input* input) {
                                         return input != nullptr &&
                                                std::ranges::any_of(input->files(), is_it);
                                       });
}

// Damage is reported when the file is loaded.
bool unless_damaged(FunctionRef<void()> look) {
  try {
    look();
    return true;
  } catch (const DamagedData&) {
    return false;
  }
}

}  // namespace

Checkpoints::Checkpoints(Engine& engine, std::string directory, RunIdentity run,
                         const GraphInputs& inputs)
    : engine_(engine),
      directory_(std::move(directory)),
      run_(std::move(run)),
      lock_(engine.comm, directory_) {
  if (engine.comm.is_root()) {
    graph_is_input_ = is_among(graph_path(), inputs);
    inspect();
  }
  auto shared = std::tie(has_graph_, graph_is_input_, iterations_, newest_.iteration,
                         newest_.change, newest_.least_earlier_change);
  shared = engine.comm.broadcast(
      std::tuple<bool, bool, std::vector<std::uint64_t>, std::uint64_t, double, double>(shared));
  refresh_names(graph_path());
}

bool Checkpoints::keeps(const std::string& directory, const std::string& path) {
  if (fs::path(path).filename() != "graph.h5" && !iteration_in(path)) return false;
  std::error_code ignored;
  const fs::path parent = fs::absolute(path).parent_path();
  return fs::equivalent(parent, directory, ignored) ||
         (parent.filename().string().starts_with("program-") &&
          fs::equivalent(parent.parent_path(), directory, ignored));
}

std::string Checkpoints::state_path(std::uint64_t iteration) const {
  return directory_ + "/" + state_name(iteration);
}

void Checkpoints::inspect() {
  std::vector<fs::path> unfinished;
  for (const fs::directory_entry& entry : fs::directory_iterator(directory_)) {
    const std::string name = entry.path().filename();
    if ((name.starts_with(".state-") || name.starts_with(".graph.h5.")) && name.ends_with(".tmp"))
      unfinished.push_back(entry.path());
    if (const auto iteration = iteration_in(entry.path())) iterations_.push_back(*iteration);
  }
  std::ranges::sort(iterations_, std::greater{});

  has_graph_ = !graph_is_input_ && fs::exists(graph_path());
  bool is_ours = !has_graph_ || unless_damaged([&] { run_.check(Hdf5Reader(graph_path())); });
  for (const std::uint64_t iteration : iterations_) {
    is_ours |= unless_damaged([&] {
      const Hdf5Reader file(state_path(iteration));
      file.require_format(state_format, state_format_version);
      run_.check(file);
      if (newest_.iteration == 0) newest_ = iteration_of(file);
    });
  }
  if (!is_ours) {
    throw Error(graph_path() +
                " is damaged, or is not a checkpoint; move it away, or name another --checkpoint "
                "directory");
  }
  std::error_code ignored;
  for (const fs::path& path : unfinished) fs::remove(path, ignored);
}

std::optional<Adjacency> Checkpoints::load_graph(const GraphNeeds& needs) {
  try {
    if (!has_graph_) return std::nullopt;
    Effects of_reading;
    agree_on_damage(engine_.comm, graph_path(), [&] {
      const Hdf5Reader file(graph_path());
      if (file.has_array(effects_array)) decode_value(file.read_bytes(effects_array), of_reading);
    });
    Adjacency graph = read_graph_file(engine_, {graph_path()}, needs);
    EffectsRecorder(engine_, engine_.variables.size()).repeat(of_reading);
    return graph;
  } catch (const DamagedData& damage) {
    engine_.report.progress().warn(fmt::format("{}; reading the input again", damage.what()));
  }
  return std::nullopt;
}

void Checkpoints::save_graph(const Adjacency& graph, const Effects& of_reading) {
  if (graph_is_input_) return;
  Output output(engine_, {.path = graph_path(), .overwrite = has_graph_});
  write_graph_file(engine_, graph, output, [&](Hdf5Writer& file) {
    run_.write_to(engine_.comm, file, false);
    const std::string bytes = engine_.comm.is_root() ? encode_value(of_reading) : "";
    file.write(effects_array, Element::u8, bytes.data(), bytes.size());
  });
  Output::publish({&output});
}

Iteration Checkpoints::read_state(std::uint64_t iteration, const Ownership& vertices,
                                  VertexState state) {
  Iteration reached;
  std::array<std::uint64_t, 2> missing{};  // from the checksums; the ranks' parts cancel them
  const Array<std::uint8_t> marks(engine_.pool, state.frontier != nullptr ? vertices.count() : 0);
  double width = 0;
  agree_on_damage(engine_.comm, state_path(iteration), [&] {
    const Hdf5Reader file(state_path(iteration));
    run_.check(file);
    reached = iteration_of(file);
    const auto read = [&](const char* array, Element element, std::size_t per_vertex, void* to) {
      if (file.size_of(array) != per_vertex * vertices.total())
        file.damaged("it has the wrong number of values");
      const std::uint64_t first = per_vertex * vertices.first();
      file.read(array, element, first, to, per_vertex * vertices.count());
      return (engine_.comm.is_root() ? file.stored_checksum(array) : 0) -
             checksum_of(element, first, to, per_vertex * vertices.count());
    };
    missing[0] = read("state", state.element, state.per_vertex, state.values);
    if (state.frontier == nullptr) return;
    missing[1] = read("frontier", Element::u8, 1, marks.data());
    width = file.real("width");
  });
  engine_.comm.sum(missing);
  if (missing != decltype(missing){})
    throw DamagedData(state_path(iteration), "its checksum is wrong");
  if (state.frontier != nullptr) state.frontier->restore(marks, width);
  return reached;
}

std::optional<Iteration> Checkpoints::load_state(const Ownership& vertices, VertexState state) {
  for (const std::uint64_t iteration : iterations_) {
    try {
      Iteration reached = read_state(iteration, vertices, state);
      // From here on the whole one comes first, so that it is the one kept.
      std::iter_swap(iterations_.begin(),
                     std::ranges::find(iterations_, reached.iteration = iteration));
      return reached;
    } catch (const DamagedData& damage) {
      engine_.report.progress().warn(fmt::format(
          "{}; going back to the checkpoint before it, or to the start", damage.what()));
      // A program's start() may count on zeros.
      std::fill_n(static_cast<char*>(state.values),
                  vertices.count() * state.per_vertex * bytes_in(state.element), 0);
    }
  }
  return std::nullopt;
}

void Checkpoints::save_state(const Ownership& vertices, VertexState state,
                             const Iteration& reached) {
  const Phase phase(engine_.report, "checkpoint");
  Output output(engine_, {.path = state_path(reached.iteration), .overwrite = true});
  const bool is_one_number =
      state.per_vertex == 1 && bytes_in(state.element) == 8 && state.frontier == nullptr;
  Hdf5Writer file(engine_.comm, output, state_format,
                  is_one_number ? state_version_of_one_number : state_format_version);
  run_.write_to(engine_.comm, file, true);
  file.set("iteration", reached.iteration);
  file.set("change", reached.change);
  file.set("least_earlier_change", reached.least_earlier_change);
  file.write("state", state.element, state.values, state.per_vertex * vertices.count());
  if (state.frontier != nullptr) {
    file.set("width", state.frontier->width());
    file.write("frontier", Element::u8, state.frontier->marks().data(), vertices.count());
  }
  file.finish();
  Output::publish({&output});

  std::erase(iterations_, reached.iteration);
  iterations_.insert(iterations_.begin(), reached.iteration);
  for (std::error_code ignored; iterations_.size() > 2; iterations_.pop_back()) {
    if (engine_.comm.is_root()) fs::remove(state_path(iterations_.back()), ignored);
  }
}

}  // namespace rankfold::detail
