#pragma once

// HDFS is the directory $RANKFOLD_HDFS, and no path in it leads out of it.

#include <filesystem>
#include <string>
#include <vector>

namespace rankfold::detail::hdfs {

// Where a path without a scheme lies.
enum class Side { hdfs, local };

struct Path {
  std::string shown;  // as Hadoop would echo it
  std::filesystem::path local;
  Side side;

  Path child(const std::string& name) const;
};

// Whether a link that leads out of HDFS may be the last part of a path, as it may be to remove it.
enum class LastLink { follow, keep };

bool has_hdfs_scheme(const std::string& given);
// From the value of fs.defaultFS or -fs.
Side side_of_file_system(const std::string& name);

// All of these throw an Error for a path that would leave HDFS.
Path locate(const std::string& given, Side usual, LastLink last = LastLink::follow);
// What a glob matches, in byte order. Any other path stands for itself, even if it is missing.
std::vector<Path> expand(const std::string& given, Side usual, LastLink last = LastLink::follow);
std::vector<Path> children_of(const Path& directory);  // in byte order; each needs check_inside()
void check_inside(const Path& path);
// The same for a local path that is named as lying in HDFS.
void check_if_in_hdfs(const std::filesystem::path& local);

bool is_root(const Path& path);
// With hdfs:// if it lies there, and else with file:.
std::string uri_of(const std::filesystem::path& local);
std::string user_name();

}  // namespace rankfold::detail::hdfs
