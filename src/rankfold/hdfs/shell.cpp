#include "rankfold/hdfs/shell.h"

#include <fmt/format.h>
#include <unistd.h>

#include <cstdio>

#include "rankfold/system/file.h"

namespace rankfold::detail::hdfs {

void fail(const Path& path, std::string_view reason) {
  throw Error(fmt::format("`{}': {}", path.shown, reason));
}

bool ShellCall::attempt(FunctionRef<void()> work) {
  std::string message;
  try {
    work();
    return true;
  } catch (const std::filesystem::filesystem_error& error) {
    message = fmt::format("`{}': {}", uri_of(error.path1()), error.code().message());
  } catch (const std::runtime_error& error) {
    message = error.what();
  }
  fmt::print(stderr, "{}: {}\n", name, message);
  status = 1;
  return false;
}

std::vector<Path> ShellCall::existing(const std::vector<std::string>& words, Side side,
                                      LastLink last) {
  std::vector<Path> found;
  for (const std::string& word : words) {
    attempt([&] {
      const std::vector<Path> matches = expand(word, side, last);
      if (matches.empty() || !exists(matches.front())) fail({word, {}, side}, no_such_file);
      found.insert(found.end(), matches.begin(), matches.end());
    });
  }
  return found;
}

void ShellCall::for_each(const std::vector<Path>& items, FunctionRef<void(const Path&)> visit) {
  for (const Path& item : items) attempt([&] { visit(item); });
}

void ShellCall::for_each_child(const Path& directory, FunctionRef<void(const Path&)> visit) {
  for_each(children_of(directory), [&](const Path& child) {
    check_inside(child);
    if (std::filesystem::is_symlink(child.local) && is_directory(child)) {
      for (auto above = child.local.parent_path(); above.has_relative_path();
           above = above.parent_path()) {
        if (std::filesystem::equivalent(above, child.local)) return;
      }
    }
    visit(child);
  });
}

bool exists(const Path& path) {
  return std::filesystem::exists(std::filesystem::symlink_status(path.local));
}

bool is_directory(const Path& path) { return std::filesystem::is_directory(path.local); }

void check_parent(const Path& path) {
  const auto parent = std::filesystem::absolute(path.local).parent_path();
  if (!std::filesystem::is_directory(parent))
    fail(path,
         fmt::format("{}: `{}'", no_such_file, uri_of(std::filesystem::absolute(path.local))));
}

void print(std::string_view text) {
  if (!File::copy_of(STDOUT_FILENO, "standard output").write_while_read(text)) _exit(0);
}

}  // namespace rankfold::detail::hdfs
