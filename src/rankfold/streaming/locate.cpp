#include "rankfold/streaming/locate.h"

#include <fmt/format.h>
#include <unistd.h>

#include <fstream>

#include "rankfold/base/public/strings.h"

namespace rankfold::detail::streaming {
namespace {

namespace fs = std::filesystem;

[[noreturn]] void missing(const Program& program, const std::string& what) {
  throw Error(fmt::format("the {} `{}` cannot run: {}", program.role, program.command, what));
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

// What must stand before a program's path to run it: nothing, unless the kernel would refuse.
std::vector<std::string> interpreter_for(const Program& program, const std::string& path,
                                         const Variables& variables) {
  std::string head(256, '\0');
  if (std::ifstream(path).read(head.data(), 256).gcount() == 0 || head.starts_with("\177ELF"))
    return {};
  const std::string name = fs::path(path).filename();
  if (head.starts_with("\xef\xbb\xbf#!"))
    missing(program, name + " has a byte-order mark before #!; save it without one");
  if (!head.starts_with("#!")) return {"/bin/sh"};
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
  if (through_env && find_on_path(std::string(argument), variables).empty()) {
    missing(program, fmt::format("its interpreter {} is not on the PATH", argument));
  }
  if (access(path.c_str(), X_OK) == 0) return {};
  return argument.empty() ? std::vector{interpreter}
                          : std::vector{interpreter, std::string(argument)};
}

}  // namespace

void locate(Program& program, const fs::path& shipped, const Variables& variables) {
  if (program.kind != Program::Kind::command) return;
  const auto local = [&](const std::string& name) -> std::string {
    if (!is_file(name))
      missing(program, name + " was not found; ship a script with -file, or give its full path");
    return fs::absolute(name);
  };
  std::vector<std::string>& argv = program.argv;
  if (std::string* script = script_argument(argv);
      script != nullptr && !fs::exists(shipped / *script))
    *script = local(*script);
  const std::string on_path = argv[0].find('/') == npos ? find_on_path(argv[0], variables) : "";
  if (is_file(shipped / argv[0])) {
    argv[0] = shipped / argv[0];
  } else {
    argv[0] = on_path.empty() ? local(argv[0]) : on_path;
  }
  const std::vector<std::string> before = interpreter_for(program, argv[0], variables);
  argv.insert(argv.begin(), before.begin(), before.end());
}

}  // namespace rankfold::detail::streaming
