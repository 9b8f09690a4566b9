#include "rankfold/streaming/arguments.h"

#include <fmt/format.h>

#include <filesystem>
#include <set>

#include "rankfold/base/public/strings.h"
#include "rankfold/store/file_store.h"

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

void ship(std::vector<Shipped>& shipped, std::string_view list, bool archives) {
  for (std::string_view item : split(list, ",")) {
    std::string path = local_path(std::string(take_until(item, "#")));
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

}  // namespace

std::vector<std::string> Arguments::take(const std::vector<std::string>& words,
                                         const std::vector<Option>& shared) {
  const std::map<std::string, std::string*> single{{"output", &output},
                                                   {"mapper", &mapper},
                                                   {"combiner", &combiner},
                                                   {"reducer", &reducer},
                                                   {"inputformat", &input_format},
                                                   {"outputformat", &output_format},
                                                   {"partitioner", &partitioner}};
  const std::set<std::string> idle_with_value{"libjars",        "fs",       "jt",         "dfs",
                                              "tokenCacheFile", "mapdebug", "reducedebug"};
  const std::set<std::string> idle_flags{"verbose", "debug", "background"};

  std::vector<std::string> own;
  std::vector<std::string> assignments;  // they overrule -conf, wherever it stands
  std::optional<std::string> reducers;
  for (auto next = words.begin(); next != words.end();) {
    const std::string& word = *next++;
    const auto value = [&]() -> const std::string& {
      if (next == words.end()) throw UsageError(word + " needs a value");
      return *next++;
    };
    const auto for_each_value = [&](auto use) {
      use(value());
      while (next != words.end() && !next->starts_with('-')) use(*next++);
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
    } else if (single.contains(name)) {
      if (!single.at(name)->empty()) throw UsageError(word + " is given twice");
      *single.at(name) = value();
    } else if (name == "input") {
      for_each_value([&](const std::string& list) {
        std::ranges::move(split_paths(list), std::back_inserter(inputs));
      });
    } else if (name == "file" || name == "files" || name == "cacheFile" || name == "archives" ||
               name == "cacheArchive") {
      for_each_value(
          [&](const std::string& list) { ship(shipped, list, name.find("rchive") != npos); });
    } else if (name.starts_with('D') || name == "jobconf") {
      assignments.push_back(name == "D" || name == "jobconf" ? value() : name.substr(1));
    } else if (name == "conf" || name == "additionalconfspec") {
      properties.read_xml(local_path(value()));
    } else if (name == "cmdenv") {
      std::string_view assignment = value();
      if (assignment.find('=') == npos)
        throw UsageError("-cmdenv takes name=value, not " + excerpt(assignment));
      const std::string variable(take_until(assignment, "="));
      command_environment[variable] = take_until(assignment, " ");  // Hadoop stops at a space too
    } else if (name == "numReduceTasks") {
      reducers = value();
    } else if (name == "lazyOutput") {
      lazy_output = true;
    } else if (name == "io" || name == "inputreader") {
      if (const std::string& kind = value(); kind != "text")
        throw UsageError(fmt::format("{} {} is not supported", word, kind));
    } else if (idle_with_value.contains(name)) {
      value();
    } else if (!idle_flags.contains(name)) {
      throw UsageError("streaming has no option " + excerpt(word) +
                       "; see `rankfold streaming --help`");
    }
  }
  for (const std::string& assignment : assignments) properties.set_assignment(assignment);
  if (reducers) properties.set("mapreduce.job.reduces", *reducers);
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
