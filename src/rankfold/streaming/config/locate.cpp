// Finds each command's program and interpreter before any task runs, to fail early with advice.

#include "rankfold/streaming/config/locate.h"

#include <fmt/format.h>
#include <unistd.h>

#include <fstream>

#include "rankfold/base/public/strings.h"
#include "rankfold/streaming/config/environment.h"

namespace rankfold::detail::streaming {
namespace {

namespace fs = std::filesystem;

[[noreturn]] void missing(const Program& program, const std::string& what) {
  throw Error(fmt::format("the {} `{}` cannot run: {}{}", program.role, program.command, what,
                          shell_hint(program)));
}

bool is_file(const fs::path& path) {
  std::error_code ignored;
  return fs::is_regular_file(path, ignored);
}

// The argument that names an interpreter's script, if there is one.
std::string* script_argument(std::vector<std::string>& argv) {
  const std::string name = fs::path(argv[0]).filename();
  const auto is = [&](std::string_view interpreter) {
    return name.starts_with(interpreter) &&
           name.find_first_not_of("0123456789.", interpreter.size()) == npos;
  };
  if (name.ends_with("awk") || name == "sed") {
    const auto flag = std::ranges::find(argv, "-f");
    return argv.end() - flag > 1 ? &flag[1] : nullptr;
  }
  if (std::ranges::none_of(std::array{"python", "pypy", "ruby", "perl", "sh", "bash", "Rscript",
                                      "node", "php", "lua"},
                           is))
    return nullptr;
  const std::size_t at = argv.size() > 2 && argv[1] == "-u" ? 2 : 1;
  return at < argv.size() && !argv[at].starts_with('-') ? &argv[at] : nullptr;
}

// A PATH's relative entries start in the task's directory, which has all that was shipped.
std::string find_from_task(const std::string& name, const Variables& variables,
                           const fs::path& shipped) {
  if (!variables.contains("PATH")) return find_on_path(name, variables);
  std::string path;
  for (const std::string_view entry : split(variables.at("PATH"), ":"))
    path += (shipped / entry).string() + ":";
  return find_on_path(name, {{"PATH", path}});
}

// The shell would take such a file for its own, and `import` is a program too.
std::string_view interpreter_it_needs(const fs::path& path, std::string_view head) {
  constexpr std::pair<std::string_view, std::string_view> by_extension[] = {
      {".py", "python3"}, {".rb", "ruby"}, {".pl", "perl"},
      {".r", "Rscript"},  {".js", "node"}, {".php", "php"}};
  for (const auto& [extension, interpreter] : by_extension) {
    if (ascii_lower(path.extension().string()) == extension) return interpreter;
  }
  const auto is_python = [](std::string_view line) {
    return line.starts_with("import ") || line.starts_with("def ") ||
           (line.starts_with("from ") && line.find(" import ") != npos);
  };
  // A shell script may hold Python, but does not start with it.
  for (const std::string_view line : split(head, "\n")) {
    if (!trim(line).empty() && !line.starts_with('#')) return is_python(line) ? "python3" : "";
  }
  return "";
}

// What must stand before a program's path to run it: nothing, unless the kernel would refuse.
std::vector<std::string> interpreter_for(const Program& program, const std::string& path,
                                         const Variables& variables, const fs::path& shipped) {
  std::string head(4096, '\0');
  if (std::ifstream(path).read(head.data(), std::ssize(head)).gcount() == 0 ||
      head.starts_with("\177ELF"))
    return {};
  const std::string name = fs::path(path).filename();
  if (head.starts_with("\xef\xbb\xbf#!"))
    missing(program, name + " has a byte-order mark before #!; save it without one");
  if (!head.starts_with("#!")) {
    const std::string_view needed = interpreter_it_needs(path, head);
    if (needed.empty()) return {"/bin/sh"};
    missing(program,
            fmt::format("{0} does not start with #!, so a shell would run it. Make its first line "
                        "#!/usr/bin/env {1}, or give -{2} '{1} {0}'",
                        name, needed, program.role));
  }
  const std::string line = head.substr(2, head.find_first_of({'\n', '\0'}) - 2);
  if (line.find('\r') != npos)
    missing(program, name + " has Windows line ends (CRLF); convert them, as with dos2unix");
  std::string_view argument = trim(line);
  const std::string interpreter(argument.substr(0, argument.find_first_of(" \t")));
  argument = trim(argument.substr(interpreter.size()));
  const bool through_env = interpreter.ends_with("/env") && !argument.starts_with('-') &&
                           argument.find_first_of("/=") == npos;
  if (interpreter.starts_with('/') && !is_file(interpreter))
    missing(program, "its interpreter " + interpreter + " does not exist");
  if (through_env && find_from_task(std::string(argument), variables, shipped).empty()) {
    missing(program, fmt::format("its interpreter {} is not on the PATH", argument));
  }
  if (access(path.c_str(), X_OK) == 0) return {};
  return argument.empty() ? std::vector{interpreter}
                          : std::vector{interpreter, std::string(argument)};
}

// Such as the | of `cut -f1 | sort`, but not that of `cut -d | -f1`.
bool has_shell_operator(const Program& program) {
  std::string outside_quotes;
  char quote = 0;
  for (const char c : program.command) {
    if (quote == 0 && (c == '\'' || c == '"')) {
      quote = c;
    } else if (c == quote) {
      quote = 0;
    } else {
      outside_quotes += quote == 0 ? c : 'x';
    }
  }
  for (const std::string_view as_value : {"-d |", "-F |", "-t |", "-d|", "-F|", "-t|"}) {
    if (const std::size_t at = outside_quotes.find(as_value); at != npos)
      outside_quotes.erase(at, as_value.size());
  }
  return std::ranges::any_of(std::array{"|", " > ", " < ", " && "},
                             [&](const char* mark) { return outside_quotes.find(mark) != npos; });
}

void locate(Program& program, const Spec& spec, const fs::path& shipped, Report& report) {
  if (program.kind != Program::Kind::command) return;
  const bool is_map = program.role != "reducer";
  const Variables own = task_environment(spec.arguments.properties, is_map, shipped);
  const Variables variables = command_environment(spec, spec.arguments.properties, is_map, shipped);
  if (has_shell_operator(program))
    report.note(
        fmt::format("the {} is `{}`{}", program.role, program.command, shell_hint(program)));
  const auto local = [&](const std::string& name) -> std::string {
    if (!is_file(name))
      missing(program, name + " was not found; ship a script with -file, or give its full path");
    return fs::absolute(name);
  };
  std::vector<std::string>& argv = program.argv;
  if (std::string* script = script_argument(argv);
      script != nullptr && !fs::exists(shipped / *script))
    *script = local(*script);
  std::string on_path;
  for (const Variables* tried : {&own, &variables}) {  // Hadoop does not look on -cmdenv's PATH
    if (on_path.empty() && argv[0].find('/') == npos)
      on_path = find_from_task(argv[0], *tried, shipped);
  }
  if (is_file(shipped / argv[0])) {
    argv[0] = shipped / argv[0];
  } else {
    argv[0] = on_path.empty() ? local(argv[0]) : on_path;
  }
  const std::vector<std::string> before = interpreter_for(program, argv[0], variables, shipped);
  argv.insert(argv.begin(), before.begin(), before.end());
}

}  // namespace

void locate_programs(Spec& spec, const fs::path& shipped, Report& report) {
  locate(spec.mapper, spec, shipped, report);
  if (spec.combiner) locate(*spec.combiner, spec, shipped, report);
  locate(spec.reducer, spec, shipped, report);
}

std::string shell_hint(const Program& program) {
  if (!has_shell_operator(program)) return "";
  return fmt::format(
      ". A command runs without a shell; for pipes and redirections, give -{} \"sh -c '...'\"",
      program.role);
}

}  // namespace rankfold::detail::streaming
