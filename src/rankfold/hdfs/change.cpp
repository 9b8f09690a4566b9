// The commands of `hadoop fs` that make and remove files and directories.

#include <fcntl.h>
#include <fmt/format.h>

#include "rankfold/hdfs/shell.h"
#include "rankfold/system/file.h"

namespace rankfold::detail::hdfs {
namespace {

// For commands that make what is missing.
void for_each_named(ShellCall& call, FunctionRef<void(const Path&)> visit) {
  for (const std::string& word : call.paths) {
    call.attempt([&] {
      const std::vector<Path> matches = expand(word, call.usual);
      if (matches.empty()) fail({word, {}, call.usual}, no_such_file);
      call.for_each(matches, visit);
    });
  }
}

}  // namespace

void make_directories(ShellCall& call) {
  for_each_named(call, [&](const Path& path) {
    if (exists(path) && !is_directory(path)) fail(path, "Is not a directory");
    if (exists(path) && !call.has("p")) fail(path, "File exists");
    const auto parent = std::filesystem::absolute(path.local).parent_path();
    if (!call.has("p") && !std::filesystem::exists(parent))
      fail({uri_of(parent), parent, path.side}, no_such_file);
    std::filesystem::create_directories(path.local);
  });
}

void make_empty_files(ShellCall& call) {
  for_each_named(call, [&](const Path& path) {
    if (is_directory(path)) fail(path, "Is a directory");
    if (exists(path) && !std::filesystem::is_empty(path.local))
      fail(path, "Not a zero-length file");
    check_parent(path);
    File::open(path.local, O_WRONLY | O_CREAT | O_TRUNC, path.shown);
  });
}

void remove(ShellCall& call) {
  for (const std::string& word : call.paths) {
    call.attempt([&] {
      const std::vector<Path> matches = expand(word, call.usual, LastLink::keep);
      if (matches.empty() || !exists(matches.front())) {
        if (call.has("f")) return;
        fail({word, {}, call.usual}, no_such_file);
      }
      call.for_each(matches, [&](const Path& path) {
        const bool is_tree = !std::filesystem::is_symlink(path.local) && is_directory(path);
        if (is_tree && !call.has("r") && !call.has("R")) fail(path, "Is a directory");
        if (is_root(path)) fail(path, "Cannot remove the root");
        std::filesystem::remove_all(path.local);  // it follows no link
        print(fmt::format("Deleted {}\n", path.shown));
      });
    });
  }
}

void remove_directories(ShellCall& call) {
  call.for_each_existing([&](const Path& path) {
    if (!is_directory(path)) fail(path, "Is not a directory");
    if (is_root(path)) fail(path, "Cannot remove the root");
    if (std::filesystem::is_empty(path.local)) {
      std::filesystem::remove(path.local);
    } else if (!call.has("-ignore-fail-on-non-empty")) {
      fail(path, "Directory is not empty");
    }
  });
}

}  // namespace rankfold::detail::hdfs
