#pragma once

// The commands of `hadoop fs`, and what they share.

#include <set>
#include <string>
#include <vector>

#include "rankfold/base/public/error.h"
#include "rankfold/base/public/function_ref.h"
#include "rankfold/hdfs/paths.h"

namespace rankfold::detail::hdfs {

// In Hadoop's words, such as "`a': File exists".
[[noreturn]] void fail(const Path& path, std::string_view reason);
inline constexpr std::string_view no_such_file = "No such file or directory";

// One command with its arguments. It goes on after a path has failed, as Hadoop's do.
struct ShellCall {
  std::string name;
  std::set<std::string> flags;  // without the dash
  std::vector<std::string> paths;
  Side usual = Side::hdfs;
  int status = 0;

  bool has(const char* flag) const { return flags.contains(flag); }
  // Shows what `work` throws, and then returns false.
  bool attempt(FunctionRef<void()> work);
  // What exists of the paths that these words name. Anything else is shown as a failure.
  std::vector<Path> existing(const std::vector<std::string>& words, Side side,
                             LastLink last = LastLink::follow);
  void for_each(const std::vector<Path>& items, FunctionRef<void(const Path&)> visit);
  void for_each_existing(FunctionRef<void(const Path&)> visit) {
    for_each(existing(paths, usual), visit);
  }
  // Passes over a link back to a directory above.
  void for_each_child(const Path& directory, FunctionRef<void(const Path&)> visit);
};

bool exists(const Path& path);  // a link does, wherever it leads
bool is_directory(const Path& path);
// Throws unless the directory that would hold `path` exists.
void check_parent(const Path& path);
void print(std::string_view text);  // ends the process quietly if nobody reads

// look.cpp
void list(ShellCall& call);
void show_sizes(ShellCall& call);
void test(ShellCall& call);

// read.cpp
void show_bytes(ShellCall& call);
void show_text(ShellCall& call);
void show_head(ShellCall& call);
void show_tail(ShellCall& call);

// copy.cpp
void put(ShellCall& call);
void get(ShellCall& call);
void copy(ShellCall& call);
void merge(ShellCall& call);
void move(ShellCall& call);

// change.cpp
void make_directories(ShellCall& call);
void make_empty_files(ShellCall& call);
void remove(ShellCall& call);
void remove_directories(ShellCall& call);

}  // namespace rankfold::detail::hdfs
