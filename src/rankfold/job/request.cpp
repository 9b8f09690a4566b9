// The options that all jobs share, --help, and the choice of a job by its name.

#include "rankfold/job/request.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <map>
#include <nlohmann/json.hpp>

#include "rankfold/base/public/sizes.h"
#include "rankfold/base/public/strings.h"
#include "rankfold/cli/command_line.h"
#include "rankfold/comm/launch/launcher.h"
#include "rankfold/compress/transcode.h"
#include "rankfold/job/checkpoint_options.h"
#include "rankfold/output/row_format.h"

namespace rankfold::detail {
namespace {

constexpr const char* version = "rankfold " RANKFOLD_VERSION "\n";

std::size_t rank_count(const std::string& text) {
  constexpr std::size_t most = 4096;
  cpu_set_t cores{};
  sched_getaffinity(0, sizeof cores, &cores);
  const std::size_t count = text == "all" ? static_cast<std::size_t>(CPU_COUNT(&cores))
                                          : parse_exactly<std::size_t>(text).value_or(0);
  if (count == 0 || count > most)
    throw UsageError(
        fmt::format("{} is neither a number from 1 to {} nor all", excerpt(text), most));
  return count;
}

std::string examples_of(const std::string& call, std::string_view examples) {
  std::string text;
  for (const std::string_view example : split(examples, "\n"))
    text += fmt::format("  {} {}\n", call, example);
  return text;
}

std::string overview(const std::string& program, const std::vector<Command>& commands) {
  std::string text = fmt::format(
      "Runs a job on your files, in several processes at once. Those are called ranks.\n\n"
      "Usage: {0} JOB [-n RANKS] [options] INPUT...\n"
      "       srun {0} JOB [options] INPUT...\n",
      program);
  for (std::optional<std::string_view> kind; const Command& command : commands) {
    if (command.about.summary.empty()) continue;
    if (kind != command.kind)
      text += command.kind.empty() ? "\nJobs:\n" : fmt::format("\n{} jobs:\n", command.kind);
    kind = command.kind;
    text += fmt::format("  {:<12} {}\n", command.about.name, command.about.summary);
  }
  const About& first = commands.front().about;
  return text + fmt::format(
                    "\nExamples:\n{}\n`{} help JOB` lists a job's options; --version gives the "
                    "version.\n",
                    examples_of(fmt::format("{} {} -n 4", program, first.name), first.examples),
                    program);
}

std::size_t size_from(const std::string& text) {
  const auto bytes = parse_size(text);
  if (!bytes || *bytes == 0) throw UsageError(excerpt(text) + " is not a size such as 256M or 4G");
  return *bytes;
}

// Those that shape the rows, which a checkpoint may hold as they will be written.
void declare_row_options(Options& options, OutputOptions& output) {
  static const std::map<std::string, RowFormat> formats{{"tsv", RowFormat::tsv},
                                                        {"csv", RowFormat::csv},
                                                        {"jsonl", RowFormat::jsonl},
                                                        {"parquet", RowFormat::parquet},
                                                        {"batches", RowFormat::batches}};
  const auto set_format = [&output](const std::string& text) {
    if (!formats.contains(text))
      throw UsageError(excerpt(text) + " cannot be written; choose tsv, csv, jsonl or parquet");
    output.format = formats.at(text);
  };
  options
      .add_parsed("--output-format tsv|csv|jsonl|parquet",
                  "For standard output, directories and other names", set_format)
      .show_value = [&output]() -> std::string {
    for (const auto& [name, format] : formats) {
      if (format == (output.format ? output.format : row_format_named(output.path))) return name;
    }
    return "";
  };
  options.flag("--raw", output.raw,
               "In CSV, leave text that a spreadsheet would take for a formula as it is");
  const auto set_partitions = [&output](const std::string& list) {
    for (const std::string_view field : split(list, ","))
      output.partition_by.emplace_back(trim(field));
    if (list.empty() || std::ranges::count(output.partition_by, "") > 0)
      throw UsageError(excerpt(list) + " is not a list of fields, such as a,b");
  };
  options
      .add_parsed("--partition-by F,...",
                  "In a directory, put the rows into key=value folders by these fields",
                  set_partitions)
      .show_value = [&output] { return fmt::format("{}", fmt::join(output.partition_by, ",")); };
  options
      .add_parsed("--part-bytes SIZE",
                  "In a directory, cut the parts at about this size, before compression",
                  [&output](const std::string& text) { output.part_bytes = size_from(text); })
      .show_value = [&output] { return std::to_string(output.part_bytes); };
}

// The one list of the options of all jobs. One that identifies a run must show its value.
std::vector<Option> shared_options(JobRequest& request) {
  Settings& settings = request.settings;
  Options options;
  options
      .add_parsed("-n N|all", "Start so many ranks on this machine, or one for each core",
                  [&request](const std::string& text) { request.ranks = rank_count(text); })
      .may_differ_on_resume();
  options
      .add("-o,--output PATH", settings.output.path,
           "A file (.csv, .tsv, .jsonl or .parquet chooses its format, .gz or .zst compresses it), "
           "or with a final / a directory of parts. Default: standard output")
      .may_differ_on_resume();
  declare_row_options(options, settings.output);
  options
      .choice("--compress", settings.output.codec, {{"gzip", Codec::gzip}, {"zstd", Codec::zstd}},
              "Compress the parts of a directory")
      .may_differ_on_resume();
  options
      .flag("--overwrite", settings.output.overwrite,
            "Replace an existing output, once the new one is whole")
      .may_differ_on_resume();
  options
      .add_parsed("--memory SIZE",
                  "Budget for each rank, such as 256M or 4G. Default: a safe share",
                  [&settings](const std::string& text) { settings.memory = size_from(text); })
      .may_differ_on_resume();
  options
      .add("--scratch DIR", settings.scratch,
           "Where data past the budget goes. Default: a temporary directory on disk")
      .may_differ_on_resume();
  options.flag("--skip-bad", settings.skip_bad,
               "Count and skip malformed records instead of stopping");
  const auto set_encoding = [&settings](const std::string& text) {
    check_encoding(text);
    settings.encoding = text;
  };
  options
      .add_parsed("--encoding NAME", "The inputs' encoding, such as latin1 (UTF-8)", set_encoding)
      .show_value = [&settings] { return ascii_lower(settings.encoding); };
  declare_checkpointing(options, settings.checkpointing, "Shards");
  options.add("--report FILE", settings.report, "Write the run's figures as JSON")
      .may_differ_on_resume();
  options
      .add("--timeline FILE", settings.timeline, "Draw each rank's phases over time, as SVG or PNG")
      .may_differ_on_resume();
  options.flag("-q,--quiet", settings.quiet, "No progress and no summary").may_differ_on_resume();
  for (const auto& [flag, target] : {std::pair{"--shard-bytes SIZE", &settings.shard_bytes},
                                     {"--buffer-bytes SIZE", &settings.buffer_bytes},
                                     {"--round-bytes SIZE", &settings.round_bytes},
                                     {"--grid-width N", &settings.grid_width}}) {
    const auto set = [target = target](const std::string& text) {
      *target = std::min(size_from(text), 256 * mib);
    };
    options.add_parsed(flag, "", set).may_differ_on_resume().hidden = true;
  }
  return options.all();
}

bool has_option(const Options& options, const char* name) {
  return std::ranges::any_of(options.all(),
                             [&](const Option& option) { return option.has_name(name); });
}

std::vector<Option> shared_options_beside(const Options& own, JobRequest& request) {
  std::vector<Option> shared = shared_options(request);
  // A job keeps its own options of these names.
  const auto is_own = [&](const char* name) { return has_option(own, name); };
  std::erase_if(shared, [&](const Option& option) {
    if (option.has_name("--output-format"))
      return is_own("--output-format") || !own.output_files.empty() || own.syntax;
    if (option.names.starts_with("--part"))
      return !own.writes_table || is_own(option.names.c_str());
    if (option.names.starts_with("--checkpoint"))
      return is_own("--checkpoint") || is_own("--checkpoint-every");
    return (option.has_name("-n") && is_own("-n")) ||
           (option.has_name("--timeline") && is_own("--timeline")) ||
           (option.has_name("--raw") && (is_own("--raw") || own.syntax));
  });

  for (Option& option : shared) {
    if (own.resumable || !option.names.starts_with("--checkpoint")) continue;
    option.hidden = true;
    option.set = [](const std::string&) {
      throw UsageError(
          "this job has not said what to save; see `resumable` in the manual on writing a job");
    };
  }

  return shared;
}

// From which the Python package makes its functions.
std::string jobs_as_json(const std::vector<Command>& commands) {
  nlohmann::json jobs;
  for (const Command& command : commands) {
    Options own;
    command.declare(own);
    if (own.syntax || command.about.summary.empty()) continue;
    JobRequest request;
    nlohmann::json& job =
        jobs[std::string(command.about.name)] = {{"summary", command.about.summary}};
    for (const std::vector<Option>& options : {own.all(), shared_options_beside(own, request)}) {
      for (const Option& option : options)
        job["options"].push_back({{"names", split(option.names, ",")},
                                  {"value", option.value_name},
                                  {"help", option.help},
                                  {"repeats", option.repeats},
                                  {"hidden", option.hidden}});
    }
  }
  return jobs.dump() + "\n";
}

JobRequest read_job(const std::string& call, std::vector<std::string> arguments,
                    const Command& command) {
  JobRequest request{&command, {}, {}};
  Settings& settings = request.settings;
  settings.name = command.about.name;
  Options own;
  command.declare(own);
  request.own_options = own.all();
  const std::vector<Option> shared = shared_options_beside(own, request);
  const std::string examples = examples_of(
      has_option(own, "-n") ? "mpirun -n 4 " + call : call + " -n 4", command.about.examples);
  ParsedArguments parsed =
      parse({call, std::string(command.about.summary), examples, version, own, shared},
            std::move(arguments));
  if (parsed.reply) return {nullptr, {}, *parsed.reply};
  settings.inputs = std::move(parsed.inputs);
  settings.parameters = std::move(parsed.given);
  if (own.resumable && own.checkpointing != nullptr) settings.checkpointing = *own.checkpointing;
  if (own.syntax) own.syntax->apply(settings);
  if (own.only_explains())
    std::tie(settings.output, settings.checkpointing) = std::pair<OutputOptions, Checkpointing>();
  if (settings.inputs.empty() && !own.inputs_optional) {
    throw UsageError(fmt::format("name an input, or - for standard input; see `{} --help`", call));
  }
  if (!own.output_files.empty()) {
    if (settings.output.path.empty() || settings.output.path == "-")
      throw UsageError(settings.name + " needs -o DIRECTORY");
    if (!settings.output.path.ends_with('/')) settings.output.path += '/';
    settings.output.members = own.output_files;
  }
  for (const std::string_view name : split(command.about.columns, ","))
    settings.output.columns.emplace_back(name);
  if (!settings.output.columns.empty()) row_format_of(settings.output);
  return request;
}

}  // namespace

std::map<std::string, std::string> values_of_shared_options(const Settings& settings) {
  JobRequest request{nullptr, settings, {}};
  std::map<std::string, std::string> values;
  for (const Option& option : shared_options(request)) {
    if (option.identifies_run) values[option.names] = option.show_value();
  }
  return values;
}

JobRequest read_command_line(const std::string& program, std::vector<std::string> arguments,
                             const std::vector<Command>& commands) {
  if (arguments == std::vector<std::string>{"--slurm-plugin"})
    return {nullptr, {}, slurm_plugin() + "\n"};
  if (arguments == std::vector<std::string>{"--jobs-as-json"})
    return {nullptr, {}, jobs_as_json(commands)};
  if (commands.size() == 1) return read_job(program, std::move(arguments), commands.front());
  if (arguments.empty()) throw UsageError("name a job.\n\n" + overview(program, commands));
  if (arguments[0] == "help" && arguments.size() > 1) arguments = {arguments[1], "--help"};
  const std::string name = arguments.front();
  arguments.erase(arguments.begin());
  if (name == "--version") return {nullptr, {}, version};
  if (name == "--help" || name == "-h" || name == "help")
    return {nullptr, {}, overview(program, commands)};
  for (const Command& command : commands) {
    if (command.about.name == name)
      return read_job(fmt::format("{} {}", program, name), std::move(arguments), command);
  }
  throw UsageError(
      fmt::format("there is no job {}; `{} --help` lists them", excerpt(name), program));
}

}  // namespace rankfold::detail
