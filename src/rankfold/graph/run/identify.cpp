// The fingerprint of a vertex program's run: its inputs, options and arguments.

#include "rankfold/graph/run/identify.h"

#include <fmt/format.h>

#include <boost/core/demangle.hpp>

#include "rankfold/base/public/hash.h"
#include "rankfold/base/public/strings.h"
#include "rankfold/job/job_state.h"

namespace rankfold::detail {
namespace {

// A sum, since the order of the edges plays no part.
struct EdgeHasher final : EdgeSink {
  std::uint64_t total = 0;
  std::uint64_t last = 0;

  void add_edge(std::string_view from, std::string_view to) override {
    last = hash_of(hash_bytes(from), hash_bytes(to));
    total += last;
  }
  void add_weight(double weight) override {
    total += hash_of(last, std::bit_cast<std::uint64_t>(weight));
  }
  void add_vertex(std::string_view name) override { total += hash_bytes(name); }

  static std::uint64_t hash_of(std::uint64_t first, std::uint64_t second) {
    const std::array both{first, second};
    return hash_bytes(bytes_of(both.data(), both.size()));
  }
};

// The options of all jobs are left out: only two of them change a graph, and the key has those.
std::map<std::string, std::string> values_of_own_options(const JobState& job) {
  std::map<std::string, std::string> values = job.settings.parameters;
  for (const Option& option : job.own_options) {
    if (!option.identifies_run) continue;
    std::string& value = values[option.names];
    if (option.show_value) value = option.show_value();
  }
  return values;
}

}  // namespace

std::string name_of(const std::type_info& program) {
  const std::string name = boost::core::demangle(program.name());
  const std::size_t colons = name.rfind("::", name.find('<'));
  return name.substr(colons == npos ? 0 : colons + 2, 500);
}

RunIdentity identify(Comm& comm, const JobState& job, const GraphFormat& format,
                     const GraphInputs& inputs, const std::vector<ProgramArgument>& arguments) {
  const Settings& settings = job.settings;
  RunIdentity run;
  run.describe("the job", settings.name);
  run.fields = values_of_own_options(job);
  run.fields["the weights' decimal mark"] =
      std::array{"", "point", "comma"}.at(static_cast<std::size_t>(format.table.decimal));
  run.fields["--vertex-field"] = format.vertex_field;
  std::string parameters;
  for (std::size_t number = 0; const ProgramArgument& argument : arguments) {
    ++number;
    parameters += argument.encoded;
    const auto option = std::ranges::find(job.own_options, argument.address, &Option::target);
    if (option != job.own_options.end()) {
      run.describe(option->names, excerpt(option->show_value()));
    } else {
      run.describe(fmt::format("the hash of the vertex program's argument {}", number),
                   fmt::format("{:x}", hash_bytes(argument.encoded)));
    }
  }
  const auto on_or_off = [](bool on) { return on ? "on" : "off"; };
  constexpr std::array kinds{"not given", "edges", "adjacency", "wex", "mediawiki"};
  run.describe("--format", kinds.at(static_cast<std::size_t>(format.kind)));
  run.describe("--header", on_or_off(format.table.header == true));
  run.describe("--no-header", on_or_off(format.table.header == false));
  run.describe("--undirected", on_or_off(format.undirected));
  run.describe("--missing-links", format.keep_missing_links ? "keep" : "drop");
  run.describe("--skip-bad", on_or_off(settings.skip_bad));
  run.describe("--encoding",
               settings.encoding.empty() ? "not given" : ascii_lower(settings.encoding));

  // Checkpoints hold this text, so it must not change.
  run.key = fmt::format(
      "{} parameters={:016x} format={} header={} undirected={:d} missing={:d} skip={:d} "
      "encoding={}",
      settings.name, hash_bytes(parameters), static_cast<int>(format.kind),
      format.table.header ? int{*format.table.header} : -1, format.undirected,
      format.keep_missing_links, settings.skip_bad, ascii_lower(settings.encoding));
  const TableFormat& table = format.table;
  const std::string columns =
      fmt::format("{}|{}|{:d}|{}|{}|{}", format.source, format.target, table.separator,
                  static_cast<int>(table.kind), static_cast<int>(table.quoting),
                  table.comments ? int{*table.comments} : -1);
  const bool has_defaults = columns == "||0|0|0|-1";
  run.describe("the choice of --source, --target, --separator, --quoting and --comments",
               has_defaults ? "not given" : excerpt(columns));
  if (!has_defaults) run.key += fmt::format(" columns={:016x}", hash_bytes(columns));
  run.describe("--weight", format.weight.empty() ? "not given" : excerpt(format.weight));
  if (!format.weight.empty()) run.key += fmt::format(" weight={:016x}", hash_bytes(format.weight));
  if (!format.where.empty()) run.key += fmt::format(" where={:016x}", hash_bytes(format.where));
  if (inputs.dataset != nullptr) {
    EdgeHasher edges;
    inputs.dataset->give(edges, !format.weight.empty());
    const std::string hash = fmt::format("{:016x}", comm.sum(edges.total));
    run.describe("the hash of the dataset of edges", hash);
    run.key += " dataset=" + hash;
  }
  for (const auto& [role, input] : {std::pair{"the input", inputs.edges},
                                    {"--vertices", inputs.vertices},
                                    {"--redirects", inputs.redirects}}) {
    run.key += fmt::format(" input={:016x}", input == nullptr ? 0 : input->facts().fingerprint);
    if (input == nullptr) continue;
    if (input->facts().has_pipe)
      throw UsageError("a pipe cannot be checkpointed; save it with `graph -o FILE.h5` first");
    for (const InputFile& file : input->files()) run.describe(role, file);
    run.add_sample(role, *input);
  }
  return run;
}

}  // namespace rankfold::detail
