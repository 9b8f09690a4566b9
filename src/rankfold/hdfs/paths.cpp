// Maps HDFS paths into a local directory, and refuses any that would lead out of it.

#include "rankfold/hdfs/paths.h"

#include <pwd.h>
#include <unistd.h>

#include <algorithm>

#include "rankfold/base/public/strings.h"
#include "rankfold/store/file_store.h"

namespace rankfold::detail::hdfs {
namespace {

namespace fs = std::filesystem;

std::string variable(const char* name) {
  const char* value = std::getenv(name);
  return value == nullptr ? "" : value;
}

// Empty if there is none.
fs::path root_directory() {
  const std::string given = variable("RANKFOLD_HDFS");
  if (given.empty()) return {};
  const fs::path path = fs::weakly_canonical(fs::absolute(given));
  return path.has_filename() ? path : path.parent_path();
}

fs::path ready_root() {
  fs::path root = root_directory();
  if (root.empty())
    throw UsageError(
        "set RANKFOLD_HDFS to the directory that stands in for HDFS, or use a local path");
  if (!root.has_filename())
    throw UsageError("RANKFOLD_HDFS must be a directory of its own, and not /");
  fs::create_directories(root);
  return root;
}

bool lies_in(const fs::path& root, const fs::path& path) {
  return path == root || path.string().starts_with(root.string() + "/");
}

void check_links(const fs::path& root, const fs::path& path) {
  fs::path reached = root;
  for (const fs::path& name : path.lexically_relative(root)) {
    reached /= name;
    std::error_code broken;
    if (fs::is_symlink(reached, broken) && !lies_in(root, fs::canonical(reached, broken))) {
      throw Error("`/" + reached.lexically_relative(root).string() +
                  "': Is a link that leads out of RANKFOLD_HDFS");
    }
  }
}

// Splits hdfs://host:8020/a into its start and /a.
std::pair<std::string, std::string> split_scheme(const std::string& given) {
  if (!has_hdfs_scheme(given)) return {"", given};
  const std::size_t after = std::string_view("hdfs:").size();
  const std::size_t path = given.compare(after, 2, "//") == 0
                               ? std::min(given.find('/', after + 2), given.size())
                               : after;
  return {given.substr(0, path), path == given.size() ? "/" : given.substr(path)};
}

// Without dots, doubled slashes or a final one.
std::string tidy(const std::string& path) {
  std::string text = fs::path(path).lexically_normal();
  if (text.size() > 1 && text.ends_with('/')) text.pop_back();
  return text;
}

// From the root, and without the first slash.
std::string place_in_hdfs(const std::string& path) {
  const std::string place =
      tidy(path.starts_with('/') ? "." + path : "user/" + user_name() + "/" + path);
  if (place == ".." || place.starts_with("../") || place.starts_with('/'))
    throw Error("`" + path + "': Leads out of RANKFOLD_HDFS");
  return place == "." ? "" : place;
}

std::string escape_for_glob(const std::string& path) {
  std::string text;
  for (const char c : path) (text += std::string_view("*?[]{}\\").find(c) == npos ? "" : "\\") += c;
  return text;
}

bool is_local(const std::string& given, Side usual) {
  return !has_hdfs_scheme(given) && (usual == Side::local || local_path(given) != given);
}

void check_unless_last_link(const fs::path& root, const fs::path& path, LastLink last) {
  check_links(root, last == LastLink::keep && path != root ? path.parent_path() : path);
}

}  // namespace

Path Path::child(const std::string& name) const {
  return {shown == "." ? name : shown + (shown.ends_with('/') ? "" : "/") + name, local / name,
          side};
}

bool has_hdfs_scheme(const std::string& given) { return ascii_lower(given).starts_with("hdfs:/"); }

Side side_of_file_system(const std::string& name) {
  if (name == "local" || name.starts_with("file:")) return Side::local;
  local_path(split_scheme(name).second);  // refuses other kinds of store
  return Side::hdfs;
}

Path locate(const std::string& given, Side usual, LastLink last) {
  if (given.empty()) throw UsageError("Can not create a Path from an empty string");
  if (is_local(given, usual)) {
    const std::string path = local_path(given);
    return {given.substr(0, given.size() - path.size()) + tidy(path), path, Side::local};
  }
  const fs::path root = ready_root();
  const auto [scheme, path] = split_scheme(given);
  if (!path.starts_with('/')) {  // a cluster's users have a home there
    const fs::path home = root / place_in_hdfs(".");
    check_links(root, home);
    fs::create_directories(home);
  }
  const std::string place = place_in_hdfs(path);
  const fs::path local = place.empty() ? root : root / place;
  check_unless_last_link(root, local, last);
  return {scheme + tidy(path), local, Side::hdfs};
}

std::vector<Path> expand(const std::string& given, Side usual, LastLink last) {
  const Path literal = locate(given, usual, last);
  std::error_code ignored;
  if (!is_glob(given) || fs::exists(literal.local, ignored)) return {literal};
  std::vector<Path> matches;
  if (literal.side == Side::local) {
    const std::string scheme = given.substr(0, given.size() - literal.local.string().size());
    for (const std::string& match : glob_matches(literal.local))
      matches.push_back({scheme + match, match, Side::local});
    return matches;
  }
  const fs::path root = root_directory();
  const auto [scheme, path] = split_scheme(given);
  for (const fs::path match : glob_matches(escape_for_glob(root) + "/" + place_in_hdfs(path))) {
    // As .* or {..,x} can bring in.
    if (std::ranges::any_of(match,
                            [](const fs::path& name) { return name == "." || name == ".."; }))
      continue;
    const fs::path local = tidy(match);
    check_unless_last_link(root, local, last);
    const std::string shown = path.starts_with('/')
                                  ? scheme + "/" + local.lexically_relative(root).string()
                                  : local.lexically_relative(root / place_in_hdfs(".")).string();
    matches.push_back({shown, local, Side::hdfs});
  }
  return matches;
}

std::vector<Path> children_of(const Path& directory) {
  std::vector<Path> children;
  for (const fs::directory_entry& entry : fs::directory_iterator(directory.local)) {
    const std::string name = entry.path().filename();
    const bool is_checksum = name.starts_with('.') && name.ends_with(".crc");  // Hadoop hides these
    if (!is_checksum) children.push_back(directory.child(name));
  }
  std::ranges::sort(children, {}, &Path::shown);
  return children;
}

void check_inside(const Path& path) {
  if (path.side == Side::hdfs) check_if_in_hdfs(path.local);
}

void check_if_in_hdfs(const fs::path& local) {
  const fs::path root = root_directory();
  if (!root.empty() && lies_in(root, local)) check_links(root, local);
}

bool is_root(const Path& path) {
  std::error_code ignored;
  return !fs::is_symlink(path.local, ignored) &&
         fs::equivalent(path.local, path.side == Side::hdfs ? root_directory() : "/", ignored);
}

std::string uri_of(const fs::path& local) {
  const fs::path root = root_directory();
  const std::string path = tidy(fs::absolute(local));
  if (root.empty() || !lies_in(root, local)) return "file:" + path;
  return "hdfs://localhost" + (path == root ? "/" : path.substr(root.string().size()));
}

std::string user_name() {
  for (const char* name : {"HADOOP_USER_NAME", "USER"}) {
    if (!variable(name).empty()) return variable(name);
  }
  const passwd* entry = getpwuid(geteuid());
  return entry != nullptr ? entry->pw_name : std::to_string(geteuid());
}

}  // namespace rankfold::detail::hdfs
