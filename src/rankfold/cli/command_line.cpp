// Gives a job's options to CLI11, and rewords its errors in the user's terms.

#include "rankfold/cli/command_line.h"

#include <fmt/format.h>

#include <CLI/CLI.hpp>

#include "rankfold/text/public/edit_distance.h"

namespace rankfold::detail {
namespace {

void add_options(CLI::App& app, const std::vector<Option>& options, const std::string& group,
                 std::map<std::string, std::string>* given) {
  for (const Option& option : options) {
    const auto takes_name = [&](const Option& other) {
      return !other.yields && other.has_name(option.names);
    };
    if (option.yields && std::ranges::any_of(options, takes_name)) continue;
    const auto set = [&option,
                      given = option.identifies_run ? given : nullptr](const std::string& text) {
      if (given != nullptr && option.repeats) {
        (*given)["the repeatable options"] += fmt::format("{} {} ", option.names, text);
      } else if (given != nullptr) {
        (*given)[option.names] = text;
      }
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
    if (option.repeats) added->trigger_on_parse();
    added->required(option.is_required);
    if (option.names.starts_with('-')) {
      added->group(option.hidden ? "" : group);
    } else {
      added->type_name("");
    }
  }
}

// The option that one of the parser's messages is about.
const CLI::Option* option_in(const CLI::App& app, std::string_view message) {
  const CLI::Option* found = nullptr;
  for (const CLI::Option* option : app.get_options()) {
    const std::string name = option->get_name();
    if (name.empty()) continue;  // a hidden one
    const std::string bare = name.substr(name.find_first_not_of('-'));
    for (const std::string& start : {name + ":", name + " ", bare + " "}) {
      if (found == nullptr && message.starts_with(start)) found = option;
    }
  }
  return found;
}

std::string about_unknown(const CLI::App& app, std::string_view word) {
  const std::string_view name = word.substr(0, word.find('='));
  std::pair<std::size_t, std::string> nearest{3, ""};
  for (const CLI::Option* option : app.get_options()) {
    for (const std::string& known : option->get_lnames()) {
      if (name.size() > 3 && !option->get_group().empty())
        nearest = std::min(nearest, {edit_distance(name, "--" + known, 2), "--" + known});
    }
  }
  return "there is no option " + excerpt(name) +
         (nearest.second.empty() ? "" : "; the nearest is " + nearest.second);
}

// In the user's terms, and not the parser's.
std::string explain(const CLI::App& app, const CLI::ParseError& error) {
  const std::vector<std::string> left = app.remaining();
  const auto unknown = std::ranges::find_if(
      left, [](const std::string& word) { return word.starts_with('-') && word != "--"; });
  if (unknown != left.end()) return about_unknown(app, *unknown);
  const CLI::Option* const option = option_in(app, error.what());
  if (option == nullptr) return "the command line cannot be read";
  const std::string name = option->get_name();
  if (dynamic_cast<const CLI::RequiredError*>(&error) != nullptr) return name + " is required";
  if (option->get_expected_max() == 0) return name + " takes no value";
  return option->count() > 1 ? name + " is given more than once" : name + " needs a value";
}

std::string help_beside(const CustomSyntax& syntax, const std::vector<Option>& shared) {
  std::string text = syntax.help + "\nRankfold's options:\n";
  for (const Option& option : shared) {
    if (!option.hidden)
      text += fmt::format("  {:<22} {}\n", option.names + " " + option.value_name, option.help);
  }
  return text;
}

}  // namespace

ParsedArguments parse(const CommandLine& line, std::vector<std::string> arguments) {
  const std::optional<CustomSyntax>& syntax = line.own.syntax;
  std::vector<Option> shared = line.shared;
  if (syntax) {
    for (const std::string& name : syntax->without)
      std::erase_if(shared, [&](const Option& option) { return option.has_name(name); });
  }
  CLI::App app(line.summary, line.call);
  app.get_formatter()->column_width(34);
  app.set_help_flag();  // it comes last, so that the job's own options come first
  app.set_version_flag("--version", line.version)->group("");
  std::map<std::string, std::string> own_given;
  add_options(app, line.own.all(), "Options", &own_given);
  add_options(app, shared, "Options of all jobs", nullptr);
  app.set_help_flag("-h,--help", "Show this help")->group("Options of all jobs");
  CLI::Option* inputs =
      app.add_option("INPUT", CLI::callback_t([](const CLI::results_t&) { return true; }),
                     "Files, directories, quoted globs, or - for standard input")
          ->expected(0, CLI::detail::expected_max_vector_size)
          ->allow_extra_args();
  if (!line.examples.empty()) app.footer("Examples:\n" + line.examples);
  try {
    if (syntax) arguments = syntax->take(arguments, shared);
    std::ranges::reverse(arguments);
    app.parse(arguments);
  } catch (const CLI::CallForHelp&) {
    return {{}, syntax ? help_beside(*syntax, shared) + "\n" + app.get_footer() : app.help()};
  } catch (const CLI::CallForVersion&) {
    return {{}, line.version};
  } catch (const CLI::ParseError& error) {
    throw UsageError(fmt::format("{}; see `{} --help`", explain(app, error), line.call));
  }
  return {inputs->results(), std::nullopt, own_given};
}

}  // namespace rankfold::detail
