// Parses the command line of Hadoop Streaming, with Hadoop's order of precedence.

#include "rankfold/streaming/config/arguments.h"

#include <fmt/format.h>

#include <filesystem>
#include <set>

#include "rankfold/base/public/strings.h"
#include "rankfold/store/s3/settings.h"
#include "rankfold/store/store.h"
#include "rankfold/streaming/config/conf_files.h"

namespace rankfold::detail::streaming {
namespace {

// Commas inside a glob's braces do not separate.
std::vector<std::string> split_paths(std::string_view list) {
  std::vector<std::string> paths(1);
  int depth = 0;
  for (const char c : list) {
    depth += c == '{' ? 1 : (c == '}' ? -1 : 0);
    if (c == ',' && depth == 0) {
      paths.emplace_back();
    } else {
      paths.back() += c;
    }
  }
  std::erase(paths, "");
  return paths;
}

void ship(std::vector<Shipped>& shipped, std::string_view list, bool archives, hdfs::Side usual) {
  for (std::string_view item : split(list, ",")) {
    if (item.empty()) continue;
    const std::string given(take_until(item, "#"));
    std::string path = stored_name(given, usual);
    while (path.size() > 1 && path.ends_with('/')) path.pop_back();
    const std::string name =
        item.empty() ? std::filesystem::path(path).filename().string() : std::string(item);
    if (name.empty() || name == "." || name == ".." || name.find('/') != npos)
      throw UsageError("cannot link a shipped file as " + excerpt(name));
    const auto same = std::ranges::find(shipped, name, &Shipped::link_name);
    if (same == shipped.end()) {
      shipped.push_back({path, name, archives});
    } else if (same->path != path) {
      throw UsageError(
          fmt::format("{} and {} would both be shipped as {}", same->path, path, name));
    }
  }
}

// Each of Hadoop's options with its values, in order.
using Given = std::map<std::string, std::vector<std::string>>;

enum class Takes { nothing, one, several };

std::optional<Takes> values_of(const std::string& option) {
  const auto is_among = [&](std::string_view names) {
    return std::ranges::count(split(names, " "), option) > 0;
  };
  if (is_among("lazyOutput hdfs verbose debug background")) return Takes::nothing;
  if (is_among("input file files archives cacheFile cacheArchive")) return Takes::several;
  if (is_among("output mapper combiner reducer numReduceTasks inputformat outputformat partitioner "
               "inputreader io cmdenv D jobconf conf additionalconfspec fs dfs jt libjars "
               "tokenCacheFile mapdebug reducedebug"))
    return Takes::one;
  return std::nullopt;
}

// Leaves Rankfold's own options in `own`.
Given sort_words(const std::vector<std::string>& words, const std::vector<Option>& shared,
                 std::vector<std::string>& own) {
  Given given;
  for (auto next = words.begin(); next != words.end();) {
    const std::string& word = *next++;
    const auto value = [&]() -> const std::string& {
      if (next == words.end()) throw UsageError(word + " needs a value");
      return *next++;
    };
    if (!word.starts_with('-'))
      throw UsageError("stray argument " + excerpt(word) +
                       "; a command with arguments needs quotes");
    const std::string name = word.substr(word.starts_with("--") ? 2 : 1);
    const auto ours = std::ranges::find_if(shared, [&](const Option& option) {
      return option.has_name(word.substr(0, word.find('=')));
    });
    if (ours != shared.end() || word == "--version") {
      own.push_back(word);
      if (ours != shared.end() && !ours->value_name.empty() && word.find('=') == npos)
        own.push_back(value());
    } else if (name == "help" || name == "h" || name == "info") {
      own.emplace_back("--help");
    } else if (const auto takes = values_of(name)) {
      given[name].push_back(takes == Takes::nothing ? "" : value());
      while (takes == Takes::several && next != words.end() && !next->starts_with('-'))
        given[name].push_back(*next++);
    } else if (name.starts_with('D')) {
      given["D"].push_back(name.substr(1));
    } else {
      throw UsageError("streaming has no option " + excerpt(word) +
                       "; see `rankfold streaming --help`");
    }
  }
  return given;
}

// As in Hadoop, the first counts of an option that is given twice.
std::string first_of(Given& given, const char* option) {
  return given[option].empty() ? "" : given[option].front();
}

// Each source overrules those before it, wherever it stands on the command line.
Properties properties_in(Given& given) {
  std::vector<std::string> files;
  for (const char* option : {"conf", "additionalconfspec"}) {
    for (const std::string& path : given[option])
      files.push_back(hdfs::locate(path, hdfs::Side::local).local);
  }
  Properties properties = read_conf_files(files);
  const auto set_from = [&](const char* option, const char* name) {
    if (!given[option].empty()) properties.set(name, first_of(given, option));
  };
  set_from("fs", "fs.defaultFS");
  for (const char* option : {"D", "jobconf"}) {
    for (const std::string& assignment : given[option]) properties.set_assignment(assignment);
  }
  set_from("dfs", "fs.defaultFS");
  set_from("numReduceTasks", "mapreduce.job.reduces");
  for (const char* name :
       {"stream.map.input", "stream.map.output", "stream.reduce.input", "stream.reduce.output"})
    set_from("io", name);
  const std::string reader = first_of(given, "inputreader");
  for (bool is_class = true; std::string_view part : split(reader, ",")) {
    const std::string name(is_class ? "class" : take_until(part, "="));
    properties.set("stream.recordreader." + name, std::string(part));
    is_class = false;
  }
  return properties;
}

// Hadoop joins them with spaces and cuts them there again, so no value can hold a space.
std::map<std::string, std::string> variables_in(const std::vector<std::string>& lists,
                                                const Properties& properties) {
  std::map<std::string, std::string> variables;
  for (const std::string& list : lists) {
    const std::string filled = properties.with_references_filled(list);
    for (std::string_view assignment : split(filled, " ")) {
      if (assignment.find('=') == npos) continue;
      const std::string name(take_until(assignment, "="));
      variables[name] = assignment;
    }
  }
  return variables;
}

std::vector<Shipped> shipped_in(Given& given, const Properties& properties, hdfs::Side usual) {
  std::vector<Shipped> shipped;
  const auto ship_all = [&](const char* option, const char* property, bool archives,
                            hdfs::Side side) {
    for (const std::string& list : given[option]) ship(shipped, list, archives, side);
    ship(shipped, properties.word(property), archives, side);
  };
  ship_all("file", "", false, hdfs::Side::local);
  ship_all("files", "tmpfiles", false, hdfs::Side::local);
  ship_all("archives", "tmparchives", true, hdfs::Side::local);
  ship_all("cacheFile", "mapreduce.job.cache.files", false, usual);
  ship_all("cacheArchive", "mapreduce.job.cache.archives", true, usual);
  return shipped;
}

// As on Amazon's EMR, a command may start with an object's name.
void ship_program(std::vector<Shipped>& shipped, std::string& command) {
  if (!s3::has_scheme(command)) return;
  const std::string program = command.substr(0, command.find(' '));
  ship(shipped, program, false, hdfs::Side::local);
  command.erase(0, program.rfind('/') + 1);
}

// To ignore these would send the job to another server, or as another user.
void check_s3_properties(const Arguments& arguments) {
  constexpr std::pair<const char*, const char*> replaced[] = {
      {"fs.s3a.endpoint", "AWS_ENDPOINT_URL"},
      {"fs.s3a.access.key", "AWS_ACCESS_KEY_ID"},
      {"fs.s3n.awsAccessKeyId", "AWS_ACCESS_KEY_ID"},
      {"fs.s3.awsAccessKeyId", "AWS_ACCESS_KEY_ID"}};
  const bool uses_s3 = s3::has_scheme(arguments.output) ||
                       std::ranges::any_of(arguments.inputs, s3::has_scheme) ||
                       std::ranges::any_of(arguments.shipped, s3::has_scheme, &Shipped::path);
  if (!uses_s3) return;
  for (const auto& [property, variable] : replaced) {
    const std::string value = arguments.properties.word(property);
    if (value.empty()) continue;
    const s3::S3Settings settings = s3::S3Settings::from(whole_environment());
    if (value == settings.credentials.key_id || settings.server().ends_with(value)) continue;
    throw UsageError(fmt::format("the property {} is not read; set the variable {} to its value",
                                 property, variable));
  }
}

}  // namespace

std::filesystem::path stored_name(const std::string& given, hdfs::Side usual) {
  return s3::has_scheme(given) ? plain_name(given) : hdfs::locate(given, usual).local.string();
}

std::vector<std::string> Arguments::take(const std::vector<std::string>& words,
                                         const std::vector<Option>& shared) {
  std::vector<std::string> own;
  Given given = sort_words(words, shared, own);
  properties = properties_in(given);
  as_hadoop = given.contains("hdfs");
  lazy_output = given.contains("lazyOutput");
  if (as_hadoop) usual_side = hdfs::side_of_file_system(properties.word("fs.defaultFS"));

  inputs = split_paths(properties.word("mapreduce.input.fileinputformat.inputdir"));
  for (const std::string& list : given["input"])
    std::ranges::move(split_paths(list), std::back_inserter(inputs));
  output = first_of(given, "output");
  const auto option_or_property = [&](const char* option, const char* property) {
    return given[option].empty() ? properties.word(property) : first_of(given, option);
  };
  mapper = option_or_property("mapper", "mapred.mapper.class");
  combiner = option_or_property("combiner", "mapred.combiner.class");
  reducer = option_or_property("reducer", "mapred.reducer.class");
  partitioner = option_or_property("partitioner", "mapred.partitioner.class");
  input_format = first_of(given, "inputformat");
  if (input_format.empty() && !given["inputreader"].empty()) input_format = "StreamInputFormat";
  output_format = first_of(given, "outputformat");
  shipped = shipped_in(given, properties, usual_side);
  for (std::string* command : {&mapper, &combiner, &reducer}) ship_program(shipped, *command);
  command_environment = variables_in(given["cmdenv"], properties);
  check_s3_properties(*this);
  return own;
}

std::vector<std::string> split_command(std::string_view command) {
  std::vector<std::string> arguments(1);
  char quote = 0;
  for (const char c : command) {
    const bool toggles = quote == 0 ? c == '\'' || c == '"' : c == quote;
    if (toggles) quote = quote == 0 ? c : '\0';
    if (toggles || (c == ' ' && quote == 0)) {
      arguments.emplace_back();
    } else {
      arguments.back() += c;
    }
  }
  std::erase(arguments, "");
  return arguments;
}

}  // namespace rankfold::detail::streaming
