#include "rankfold/job/command_line.h"

#include <fmt/format.h>

#include <CLI/CLI.hpp>

#include "rankfold/base/public/strings.h"
#include "rankfold/comm/launcher.h"

namespace rankfold {
namespace {

constexpr const char* version = "rankfold " RANKFOLD_VERSION "\n";

// A job may have an -n of its own, which it keeps.
bool has_own_n(const Options& own) {
  return std::ranges::any_of(own.all(), [](const Option& option) {
    return std::ranges::count(split(option.names, ","), "-n") > 0;
  });
}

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
      "MapReduce and graph jobs on MPI.\n\nUsage: {0} JOB [-n RANKS] [options] INPUT...\n"
      "       srun {0} JOB [options] INPUT...\n\nJobs:\n",
      program);
  for (const Command& command : commands)
    text += fmt::format("  {:<11} {}\n", command.about.name, command.about.summary);
  const About& first = commands.front().about;
  return text + fmt::format(
                    "\nExamples:\n{}\n`{} JOB --help` lists a job's options; --version gives the "
                    "version.\n",
                    examples_of(fmt::format("{} {} -n 4", program, first.name), first.examples),
                    program);
}

// An empty `group` hides the options from --help.
void bind(CLI::App& app, const Options& options, const std::string& group) {
  for (const Option& option : options.all()) {
    const auto set = [&option](const std::string& text) {
      try {
        option.set(text);
      } catch (const UsageError& error) {
        throw UsageError(option.names + ": " + error.what());
      }
    };
    CLI::Option* added = option.value_name.empty()
                             ? app.add_flag_callback(
                                      option.names, [set] { set(""); }, option.help)
                                   ->disable_flag_override()
                             : app.add_option_function<std::string>(option.names, set, option.help)
                                   ->type_name(option.value_name);
    added->required(option.is_required);
    if (option.names.starts_with('-')) {
      added->group(option.hidden ? "" : group);
    } else {
      added->type_name("");
    }
  }
}

Request read_job(const std::string& call, std::vector<std::string> arguments,
                 const Command& command) {
  Request request{&command, {}, {}};
  Settings& settings = request.settings;
  settings.name = command.about.name;
  Options own;
  Options shared;
  Options tuning;
  command.declare(own);
  if (!has_own_n(own)) {
    shared.add_parsed("-n N|all", "Start so many ranks on this machine, or one for each core",
                      [&](const std::string& text) { request.ranks = rank_count(text); });
  }
  settings.declare(shared);
  settings.declare_tuning(tuning);

  CLI::App app(std::string(command.about.summary), call);
  app.get_formatter()->column_width(34);
  app.set_help_flag("-h,--help", "Show this help")->group("Options of all jobs");
  app.set_version_flag("--version", version)->group("");
  bind(app, own, "Options");
  bind(app, shared, "Options of all jobs");
  bind(app, tuning, "");
  CLI::Option* inputs =
      app.add_option("INPUT", CLI::callback_t([](const CLI::results_t&) { return true; }),
                     "Files, directories, quoted globs, or - for standard input")
          ->expected(0, CLI::detail::expected_max_vector_size)
          ->allow_extra_args();
  if (!command.about.examples.empty())
    app.footer("Examples:\n" + examples_of(has_own_n(own) ? "mpirun -n 4 " + call : call + " -n 4",
                                           command.about.examples));

  try {
    if (own.syntax) arguments = own.syntax->take(arguments);
    std::ranges::reverse(arguments);
    app.parse(arguments);
  } catch (const CLI::CallForHelp&) {
    return {nullptr, {}, own.syntax ? own.syntax->help + "\n" + app.get_footer() : app.help()};
  } catch (const CLI::CallForVersion&) {
    return {nullptr, {}, version};
  } catch (const CLI::ParseError& error) {
    throw UsageError(fmt::format("{}; see `{} --help`", error.what(), call));
  }
  settings.inputs = inputs->results();
  settings.own_options = own.all();
  if (own.syntax) own.syntax->apply(settings);
  if (settings.inputs.empty() && !own.inputs_optional) {
    throw UsageError(fmt::format("name an input, or - for standard input; see `{} --help`", call));
  }
  if (!own.output_files.empty()) {
    if (settings.output.path.empty() || settings.output.path == "-")
      throw UsageError(settings.name + " needs -o DIRECTORY");
    if (!settings.output.path.ends_with('/')) settings.output.path += '/';
    settings.output.members = own.output_files;
  }
  return request;
}

}  // namespace

Request read_command_line(const std::string& program, std::vector<std::string> arguments,
                          const std::vector<Command>& commands) {
  if (arguments == std::vector<std::string>{"--slurm-plugin"})
    return {nullptr, {}, slurm_plugin() + "\n"};
  if (commands.size() == 1) return read_job(program, std::move(arguments), commands.front());
  if (arguments.empty()) throw UsageError("name a job.\n\n" + overview(program, commands));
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

}  // namespace rankfold
