// The command line of `hadoop fs`.

#include "rankfold/hdfs/public/hadoop_fs.h"

#include <fmt/format.h>

#include <csignal>
#include <cstdio>

#include "rankfold/base/public/strings.h"
#include "rankfold/hdfs/shell.h"

namespace rankfold {

using namespace detail;

namespace {

constexpr int usage_status = 255;
constexpr std::size_t many = SIZE_MAX;

struct ShellCommand {
  std::string_view name;
  void (*run)(hdfs::ShellCall&);
  std::string_view flags;  // one with a final = takes a value, which changes nothing here
  std::string_view operands;
  std::size_t least;
  std::size_t most = many;
  std::string_view implied = {};
};

constexpr std::string_view put_flags = "f p l d t= q=";
constexpr std::string_view get_flags = "f p crc ignoreCrc t= q=";

constexpr ShellCommand shell_commands[] = {
    {"cat", hdfs::show_bytes, "ignoreCrc", "<src> ...", 1},
    {"copyFromLocal", hdfs::put, put_flags, "<localsrc> ... <dst>", 1},
    {"copyToLocal", hdfs::get, get_flags, "<src> ... <localdst>", 1},
    {"cp", hdfs::copy, "f p d t= q=", "<src> ... <dst>", 2},
    {"du", hdfs::show_sizes, "s h v x", "<path> ...", 0},
    {"dus", hdfs::show_sizes, "h", "<path> ...", 0, many, "s"},
    {"get", hdfs::get, get_flags, "<src> ... <localdst>", 1},
    {"getmerge", hdfs::merge, "nl skip-empty-file", "<src> <localdst>", 2},
    {"head", hdfs::show_head, "", "<file>", 1, 1},
    {"ls", hdfs::list, "C d h q R t S r u", "[<path> ...]", 0},
    {"lsr", hdfs::list, "C h q t S r u", "[<path> ...]", 0, many, "R"},
    {"mkdir", hdfs::make_directories, "p", "<path> ...", 1},
    {"mv", hdfs::move, "", "<src> ... <dst>", 2},
    {"put", hdfs::put, put_flags, "<localsrc> ... <dst>", 1},
    {"rm", hdfs::remove, "f r R skipTrash safely", "<src> ...", 1},
    {"rmdir", hdfs::remove_directories, "-ignore-fail-on-non-empty", "<dir> ...", 1},
    {"rmr", hdfs::remove, "f r R skipTrash safely", "<src> ...", 1, many, "r"},
    {"tail", hdfs::show_tail, "", "<file>", 1, 1},
    {"test", hdfs::test, "d e f s w r z", "<path>", 1, 1},
    {"text", hdfs::show_text, "ignoreCrc", "<src> ...", 1},
    {"touchz", hdfs::make_empty_files, "", "<path> ...", 1}};

std::string usage_of(const ShellCommand& command) {
  std::string text = fmt::format("-{}", command.name);
  for (std::string_view flag : split(command.flags, " ")) {
    const bool takes_value = flag.ends_with('=');
    text += fmt::format(" [-{}{}]", take_until(flag, "="), takes_value ? " <n>" : "");
  }
  return fmt::format("{} {}", text, command.operands);
}

std::string shell_usage() {
  std::string text = "Usage: hadoop fs [generic options]\n";
  for (const ShellCommand& command : shell_commands)
    text += fmt::format("\t[{}]\n", usage_of(command));
  return text;
}

using Words = std::span<const std::string>;

// Of the generic options, only the choice of the file system matters.
hdfs::Side take_generic_options(Words& words) {
  hdfs::Side usual = hdfs::Side::hdfs;
  while (!words.empty()) {
    const std::string& option = words[0];
    const bool has_value =
        option == "-D" || option == "-fs" || option == "-conf" || option == "-jt";
    if (has_value ? words.size() < 2 : !option.starts_with("-D")) break;
    std::string_view value = has_value ? words[1] : std::string_view(option).substr(2);
    const std::string_view name = option.starts_with("-D") ? trim(take_until(value, "=")) : option;
    if (name == "-fs" || name == "fs.defaultFS" || name == "fs.default.name")
      usual = hdfs::side_of_file_system(std::string(trim(value)));
    words = words.subspan(has_value ? 2 : 1);
  }
  return usual;
}

// Flags end at the first word that is none.
hdfs::ShellCall read_call(const ShellCommand& command, Words words, hdfs::Side usual) {
  hdfs::ShellCall call{std::string(command.name), {}, {}, usual};
  if (!command.implied.empty()) call.flags.emplace(command.implied);
  const auto known = split(command.flags, " ");
  while (!words.empty() && words[0].starts_with('-') && words[0] != "-") {
    const std::string flag = words[0].substr(1);
    words = words.subspan(1);
    if (flag == "-") break;
    if (std::ranges::count(known, flag) > 0) {
      call.flags.insert(flag);
    } else if (std::ranges::count(known, flag + "=") > 0 && !words.empty()) {
      words = words.subspan(1);
    } else {
      throw UsageError("Illegal option -" + flag);
    }
  }
  if (words.size() < command.least)
    throw UsageError(
        fmt::format("Not enough arguments: expected {} but got {}", command.least, words.size()));
  if (words.size() > command.most)
    throw UsageError(
        fmt::format("Too many arguments: expected {} but got {}", command.most, words.size()));
  if (std::ranges::count(words, "") > 0)
    throw UsageError("Can not create a Path from an empty string");
  call.paths.assign(words.begin(), words.end());
  if (call.paths.empty()) call.paths = {"."};
  return call;
}

int run_shell(Words words) {
  const hdfs::Side usual = take_generic_options(words);
  if (!words.empty() && (words[0] == "-help" || words[0] == "-usage")) {
    hdfs::print(shell_usage());
    return 0;
  }
  const auto* command = std::ranges::find_if(shell_commands, [&](const ShellCommand& known) {
    return !words.empty() && words[0] == fmt::format("-{}", known.name);
  });
  if (command == std::end(shell_commands)) {
    fmt::print(stderr, "{}{}", words.empty() ? "" : words[0] + ": Unknown command\n",
               shell_usage());
    return usage_status;
  }
  try {
    hdfs::ShellCall call = read_call(*command, words.subspan(1), usual);
    command->run(call);
    return call.status;
  } catch (const UsageError& error) {
    fmt::print(stderr, "{}: {}\nUsage: hadoop fs [generic options] {}\n", words[0], error.what(),
               usage_of(*command));
    return usage_status;
  }
}

}  // namespace

int run_hadoop_fs(const std::vector<std::string>& arguments) {
  std::signal(SIGPIPE, SIG_IGN);
  try {
    return run_shell(arguments);
  } catch (const std::exception& error) {
    std::fprintf(stderr, "hadoop fs: %s\n", error.what());
    return usage_status;
  }
}

}  // namespace rankfold
