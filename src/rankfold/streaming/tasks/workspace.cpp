// Tasks' working directories, and Hadoop's distributed cache: shipped files are copied and
// extracted once for each node.

#include "rankfold/streaming/tasks/workspace.h"

#include <fcntl.h>

#include <cstdio>

#include "rankfold/base/public/sizes.h"
#include "rankfold/comm/via_root.h"
#include "rankfold/compress/archive_reader.h"
#include "rankfold/compress/codec.h"

namespace rankfold::detail::streaming {
namespace {

namespace fs = std::filesystem;

constexpr std::uint64_t largest_copied = 64 * mib;
constexpr std::size_t extraction_memory = 256 * mib;

constexpr const char* watchdog_script = R"(
trap '' HUP INT TERM USR1
group=0
while read -r line; do group=$line; done
[ "$group" = 0 ] || kill -s KILL -- "-$group"
rm -rf -- "$1" || { chmod -R u+rwX -- "$1"; rm -rf -- "$1"; }
)";

fs::path new_directory_in(const std::string& scratch) {
  std::string pattern = fs::absolute(scratch) / "rankfold-tasks-XXXXXX";
  if (mkdtemp(pattern.data()) == nullptr)
    throw_errno("write", "scratch space in " + scratch + " (see --scratch)");
  return pattern;
}

void extract_members(BufferedReader& in, const std::string& name, const fs::path& directory) {
  if (!is_archive(in.peek(512))) throw Error(name + " is not a zip, jar or tar archive");
  const auto inside = [&](const fs::path& member) {
    fs::path path = directory;
    for (const fs::path& part : member) {
      if (member.is_absolute() || part == ".." || fs::is_symlink(path)) {
        throw Error(name + " has the member " + excerpt(member.string()) +
                    ", which leads outside its directory");
      }
      path /= part;
    }
    fs::create_directories(path.parent_path());
    if (!fs::is_directory(fs::symlink_status(path)))
      fs::remove(path);  // never write through a link
    return path;
  };
  ArchiveReader archive(in, name, extraction_memory);
  std::vector<char> buffer(64 * kib);
  while (const auto member = archive.next()) {
    using Kind = ArchiveReader::Kind;
    const fs::path path = inside(member->path);
    if (member->kind == Kind::directory) fs::create_directories(path);
    if (member->kind == Kind::symbolic_link) fs::create_symlink(member->link_target, path);
    if (member->kind == Kind::hard_link) {
      const fs::path target = fs::weakly_canonical(directory / member->link_target);
      if (!target.string().starts_with(fs::canonical(directory).string() + "/"))
        inside("../" + member->link_target);
      fs::create_hard_link(target, path);
    }
    if (member->kind != Kind::file) continue;
    const File file = File::open(path, O_WRONLY | O_CREAT | O_EXCL);
    while (const std::size_t count = archive.read(buffer)) file.write({buffer.data(), count});
    fs::permissions(path, fs::perms::owner_all);
  }
}

void extract_archive(const std::string& path, const fs::path& directory) {
  FileSource file(path);
  BufferedReader raw(file);
  fs::create_directory(directory);
  const Codec codec = recognize_codec(raw.peek(512), path);
  if (codec == Codec::none) return extract_members(raw, path, directory);
  const auto plain = decompress(codec, raw, path, extraction_memory);
  BufferedReader in(*plain);
  extract_members(in, path, directory);
}

// An object, or all below a prefix. Names such as __init__.py are not hidden here.
void download(const std::string& name, const fs::path& target) {
  std::vector<char> buffer(256 * kib);
  for (const InputFile& object : list_inputs({name}, {.shows_hidden = true})) {
    if (object.path != name && !object.path.starts_with(name + "/"))
      throw Error("cannot ship " + name + ", since it is a glob");
    const fs::path below = object.path.substr(std::min(name.size() + 1, object.path.size()));
    if (below.is_absolute() || std::count(below.begin(), below.end(), "..") > 0)
      throw Error("cannot ship " + object.path + ", whose name leads outside its directory");
    const fs::path path = below.empty() ? target : target / below;
    fs::create_directories(path.parent_path());
    const File file = File::open(path, O_WRONLY | O_CREAT | O_EXCL);
    FileSource source(object);
    while (const std::size_t count = source.read(buffer)) file.write({buffer.data(), count});
    fs::permissions(path, fs::perms::owner_read | fs::perms::owner_exec);
  }
}

void check_links_below(const fs::path& directory) {
  if (!hdfs::has_hdfs_scheme(hdfs::uri_of(directory))) return;
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(directory)) {
    if (entry.is_symlink()) hdfs::check_if_in_hdfs(entry.path());
  }
}

}  // namespace

Workspace::Watchdog::Watchdog(const std::string& directory)
    : process(spawn({"/bin/sh", "-c", watchdog_script, "rankfold-keeper", directory},
                    {.variables = {{"PATH", child_environment()["PATH"] + ":/usr/bin:/bin"}},
                     .input = &orders.reader})) {}

Workspace::Watchdog::~Watchdog() {
  orders.writer = File();
  wait_for_exit(process);
}

Workspace::Workspace(const std::string& scratch)
    : root_(new_directory_in(scratch)), watchdog_(root_), shipped_(root_ / "shipped") {
  fs::create_directory(output_directory());
}

// Scripts are copied, so that they can be made executable and can import one another.
void Workspace::extract(const std::vector<Shipped>& shipped) {
  fs::create_directory(shipped_);
  for (const Shipped& item : shipped) {
    const fs::path target = shipped_ / item.link_name;
    if (!store_of(item.path).is_local()) {
      (item.is_archive ? extract_archive : download)(item.path, target);
      continue;
    }
    File::open(item.path, O_RDONLY | O_NONBLOCK);
    if (fs::is_directory(item.path)) check_links_below(item.path);
    if (item.is_archive) {
      extract_archive(item.path, target);
    } else if (fs::is_regular_file(item.path) && fs::file_size(item.path) <= largest_copied) {
      fs::copy_file(item.path, target);
      fs::permissions(target, fs::perms::owner_read | fs::perms::owner_exec);
    } else {
      fs::create_symlink(fs::absolute(item.path), target);
    }
  }
}

fs::path Workspace::start_task() {
  std::error_code ignored;  // what is left goes at the end
  if (!task_.empty()) fs::remove_all(task_, ignored);
  task_ = root_ / std::to_string(tasks_++);
  fs::create_directories(task_ / "tmp");
  fs::create_directory(task_ / "work");
  for (const fs::directory_entry& entry : fs::directory_iterator(shipped_))
    fs::create_symlink(entry.path(), task_ / "work" / entry.path().filename());
  return task_ / "work";
}

void Workspace::watch(pid_t group) const noexcept {
  dprintf(watchdog_.orders.writer.descriptor(), "%d\n", group);
}

std::shared_ptr<Workspace> make_workspace(Comm& comm, int first_on_node, const std::string& scratch,
                                          const std::vector<Shipped>& shipped) {
  auto workspace = std::make_shared<Workspace>(scratch);
  const bool is_first = first_on_node == comm.rank();
  if (is_first) workspace->extract(shipped);
  using Offer = std::pair<int, std::string>;
  const std::string shared =
      ask_root(comm, Offer(first_on_node, workspace->shipped_directory()),
               [](const std::vector<Offer>& all) {
                 std::vector<std::string> answers;
                 answers.reserve(all.size());
                 for (const Offer& offer : all)
                   answers.push_back(all[static_cast<std::size_t>(offer.first)].second);
                 return answers;
               });
  std::error_code unseen;  // as where each rank has a container of its own
  fs::is_directory(shared, unseen) ? workspace->use_shipped_in(shared)
                                   : workspace->extract(shipped);
  return workspace;
}

}  // namespace rankfold::detail::streaming
