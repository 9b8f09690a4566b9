// The commands of `hadoop fs` that copy, merge and move.

#include <fmt/format.h>
#include <unistd.h>

#include "rankfold/hdfs/file_bytes.h"
#include "rankfold/hdfs/shell.h"

namespace rankfold::detail::hdfs {
namespace {

namespace fs = std::filesystem;

// The last argument, or with only one the current directory.
std::string take_destination(ShellCall& call) {
  if (call.paths.size() == 1) return ".";
  std::string last = std::move(call.paths.back());
  call.paths.pop_back();
  return last;
}

Path destination_for(std::size_t sources, const std::string& word, Side side) {
  const std::vector<Path> matches = expand(word, side);
  if (matches.size() > 1) fail({word, {}, side}, "Too many matches");
  if (matches.empty()) fail({word, {}, side}, no_such_file);
  const Path& path = matches.front();
  if (sources > 1 || word.ends_with('/')) {
    if (!exists(path)) fail(path, fmt::format("{}: `{}'", no_such_file, uri_of(path.local)));
    if (!is_directory(path)) fail(path, "Is not a directory");
  }
  check_parent(path);
  return path;
}

Path target_for(const Path& source, const Path& destination) {
  if (!is_directory(destination)) return destination;
  const fs::path whole = fs::absolute(source.local).lexically_normal();
  return destination.child((whole.has_filename() ? whole : whole.parent_path()).filename());
}

void check_apart(const Path& source, const Path& target) {
  const std::string from = fs::weakly_canonical(fs::absolute(source.local) / "");
  const std::string to = fs::weakly_canonical(fs::absolute(target.local) / "");
  if (from != to && !to.starts_with(from.ends_with('/') ? from : from + "/")) return;
  throw Error(fmt::format("`{}' to `{}': {}", source.shown, target.shown,
                          from == to ? "are identical" : "is a subdirectory of itself"));
}

void check_free(const ShellCall& call, const Path& target) {
  check_inside(target);
  if (exists(target) && !call.has("f")) fail(target, "File exists");
  if (is_directory(target)) fail(target, "Is a directory");
}

void copy_tree(ShellCall& call, const Path& source, const Path& target) {
  if (is_directory(source)) {
    check_inside(target);
    if (exists(target) && !is_directory(target)) fail(target, "Is not a directory");
    fs::create_directory(target.local);
    call.for_each_child(source, [&](const Path& child) {
      copy_tree(call, child, target.child(child.local.filename()));
    });
  } else {
    check_free(call, target);
    write_whole(target, [&](Take take) { read_bytes(source, take); });
  }
  if (!call.has("p")) return;
  fs::permissions(target.local, fs::status(source.local).permissions());
  fs::last_write_time(target.local, fs::last_write_time(source.local));
}

// Calls `carry` with each source and its target.
void transfer(ShellCall& call, Side from, Side to, LastLink last,
              FunctionRef<void(const Path&, const Path&)> carry) {
  const std::string word = take_destination(call);
  const std::vector<Path> sources = call.existing(call.paths, from, last);
  if (sources.empty()) return;
  call.attempt([&] {
    const Path destination = destination_for(sources.size(), word, to);
    call.for_each(sources, [&](const Path& source) {
      const Path target = target_for(source, destination);
      check_inside(target);
      if (fs::is_regular_file(source.local) && !call.has("f")) check_free(call, target);
      if (!fs::is_other(source.local)) check_apart(source, target);
      carry(source, target);
    });
  });
}

void copy_between(ShellCall& call, Side from, Side to) {
  transfer(call, from, to, LastLink::follow,
           [&](const Path& source, const Path& target) { copy_tree(call, source, target); });
}

}  // namespace

void put(ShellCall& call) {
  if (call.paths.front() != "-" || call.paths.size() > 2)
    return copy_between(call, Side::local, call.usual);
  call.attempt([&] {
    const Path destination = destination_for(1, take_destination(call), call.usual);
    const Path target = is_directory(destination) ? destination.child("-") : destination;
    check_free(call, target);
    PipeSource input(File::copy_of(STDIN_FILENO, "standard input"), [] {});
    write_whole(target, [&](Take take) { read_all(input, take); });
  });
}

void get(ShellCall& call) { copy_between(call, call.usual, Side::local); }

void copy(ShellCall& call) { copy_between(call, call.usual, call.usual); }

void move(ShellCall& call) {
  transfer(call, call.usual, call.usual, LastLink::keep,
           [&](const Path& source, const Path& target) {
             if (source.side != target.side) fail(source, "Does not match target filesystem");
             if (exists(target)) fail(target, "File exists");
             fs::rename(source.local, target.local);
           });
}

void merge(ShellCall& call) {
  const std::string word = take_destination(call);
  std::vector<Path> files;
  call.for_each_existing([&](const Path& source) {
    if (!is_directory(source)) return files.push_back(source);
    call.for_each_child(source, [&](const Path& child) {
      if (!is_directory(child)) files.push_back(child);
    });
  });
  if (call.status != 0) return;
  call.attempt([&] {
    const Path target = locate(word, Side::local);
    if (is_directory(target)) fail(target, "Is a directory");
    fs::create_directories(fs::absolute(target.local).parent_path());
    write_whole(target, [&](Take take) {
      for (const Path& file : files) {
        read_bytes(file, take);
        if (call.has("nl") && !(call.has("skip-empty-file") && fs::is_empty(file.local)))
          take("\n");
      }
    });
  });
}

}  // namespace rankfold::detail::hdfs
