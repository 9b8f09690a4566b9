// The commands of `hadoop fs` that list, measure and test.

#include <fmt/chrono.h>
#include <fmt/format.h>
#include <grp.h>
#include <pwd.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstring>

#include "rankfold/hdfs/shell.h"

namespace rankfold::detail::hdfs {
namespace {

// As in 999, 1 K and 1.5 M.
std::string size_text(const ShellCall& call, std::uint64_t bytes) {
  if (!call.has("h") || bytes < 1024) return std::to_string(bytes);
  std::size_t unit = (static_cast<std::size_t>(std::bit_width(bytes)) - 1) / 10;
  const auto in_units = [&] {
    return static_cast<double>(bytes) / static_cast<double>(1ULL << 10 * unit);
  };
  if (bytes % (1ULL << 10 * unit) == 0)
    return fmt::format("{} {}", bytes >> 10 * unit, " KMGTPE"[unit]);
  if (in_units() >= 1023.95) ++unit;
  return fmt::format("{:.1f} {}", std::round(10 * in_units()) / 10, " KMGTPE"[unit]);
}

struct ShownEntry {
  Path path;
  struct stat status {};

  explicit ShownEntry(Path found) : path(std::move(found)) {
    if (stat(path.local.c_str(), &status) != 0) fail(path, std::strerror(errno));
  }
  bool is_directory() const { return S_ISDIR(status.st_mode); }
  std::uint64_t bytes() const {
    return is_directory() ? 0 : static_cast<std::uint64_t>(status.st_size);
  }
  std::string owner() const {
    const passwd* entry = getpwuid(status.st_uid);
    return entry != nullptr ? entry->pw_name : std::to_string(status.st_uid);
  }
  std::string group_name() const {
    const group* entry = getgrgid(status.st_gid);
    return entry != nullptr ? entry->gr_name : std::to_string(status.st_gid);
  }
  std::string permissions() const {
    std::string text = is_directory() ? "drwxrwxrwx" : "-rwxrwxrwx";
    for (std::size_t bit = 0; bit < 9; ++bit) {
      if ((status.st_mode >> bit & 1U) == 0) text[9 - bit] = '-';
    }
    return text;
  }
};

class Listing {
 public:
  explicit Listing(ShellCall& call) : call_(call) {}

  void show_argument(const Path& path) {
    const ShownEntry entry(path);
    if (!entry.is_directory() || call_.has("d")) return show({entry});
    const std::vector<ShownEntry> entries = entries_in(path);
    if (!entries.empty() && !call_.has("R") && !call_.has("C"))
      print(fmt::format("Found {} items\n", entries.size()));
    show(entries);
  }

 private:
  const timespec& time_of(const ShownEntry& entry) const {
    return call_.has("u") ? entry.status.st_atim : entry.status.st_mtim;
  }

  std::vector<ShownEntry> entries_in(const Path& directory) {
    std::vector<ShownEntry> entries;
    call_.for_each_child(directory, [&](const Path& child) { entries.emplace_back(child); });
    const auto sort_by = [&](auto key) {
      call_.has("r") ? std::ranges::stable_sort(entries, std::less{}, key)
                     : std::ranges::stable_sort(entries, std::greater{}, key);
    };
    if (call_.has("t")) {
      sort_by([&](const ShownEntry& entry) {
        return std::pair(time_of(entry).tv_sec, time_of(entry).tv_nsec);
      });
    } else if (call_.has("S")) {
      sort_by(&ShownEntry::bytes);
    } else if (call_.has("r")) {
      std::ranges::reverse(entries);
    }
    return entries;
  }

  void show(const std::vector<ShownEntry>& entries) {
    for (const ShownEntry& entry : entries) {
      owner_width_ = std::max(owner_width_, entry.owner().size());
      group_width_ = std::max(group_width_, entry.group_name().size());
      size_width_ = std::max(size_width_, std::to_string(entry.bytes()).size());
    }
    for (const ShownEntry& entry : entries) {
      print(line_of(entry));
      if (entry.is_directory() && call_.has("R") && !call_.has("d"))
        call_.attempt([&] { show(entries_in(entry.path)); });
    }
  }

  std::string line_of(const ShownEntry& entry) const {
    std::string name = entry.path.shown;
    if (call_.has("q"))
      std::ranges::replace_if(
          name, [](unsigned char c) { return c < ' ' || c == 0x7f; }, '?');
    if (call_.has("C")) return name + "\n";
    std::tm time{};
    localtime_r(&time_of(entry).tv_sec, &time);
    return fmt::format("{}   {} {:<{}} {:<{}} {:>{}} {:%Y-%m-%d %H:%M} {}\n", entry.permissions(),
                       entry.is_directory() ? '-' : '1', entry.owner(), owner_width_,
                       entry.group_name(), group_width_, size_text(call_, entry.bytes()),
                       size_width_, time, name);
  }

  ShellCall& call_;
  std::size_t owner_width_ = 1;
  std::size_t group_width_ = 1;
  std::size_t size_width_ = 10;
};

std::uint64_t bytes_below(ShellCall& call, const Path& path) {
  const ShownEntry entry(path);
  std::uint64_t bytes = entry.bytes();
  if (entry.is_directory())
    call.for_each_child(path, [&](const Path& child) { bytes += bytes_below(call, child); });
  return bytes;
}

bool passes(const Path& path, char flag) {
  if (!std::filesystem::exists(path.local)) return false;
  if (flag == 'r' || flag == 'w') return access(path.local.c_str(), flag == 'r' ? R_OK : W_OK) == 0;
  const ShownEntry entry(path);
  if (flag == 'd' || flag == 'f') return entry.is_directory() == (flag == 'd');
  return flag == 'e' || (entry.bytes() == 0) == (flag == 'z');
}

}  // namespace

void list(ShellCall& call) {
  Listing listing(call);
  call.for_each_existing([&](const Path& path) { listing.show_argument(path); });
}

void show_sizes(ShellCall& call) {
  std::vector<std::array<std::string, 3>> rows;
  if (call.has("v"))
    rows.push_back({"SIZE", "DISK_SPACE_CONSUMED_WITH_ALL_REPLICAS", "FULL_PATH_NAME"});
  const auto add = [&](const Path& path) {
    const std::string size = size_text(call, bytes_below(call, path));
    rows.push_back({size, size, path.shown});
  };
  call.for_each_existing([&](const Path& path) {
    is_directory(path) && !call.has("s") ? call.for_each_child(path, add) : add(path);
  });
  std::array<std::size_t, 2> widths{};
  for (const auto& row : rows)
    widths = {std::max(widths[0], row[0].size()), std::max(widths[1], row[1].size())};
  for (const auto& row : rows)
    print(fmt::format("{:<{}}  {:<{}}  {}\n", row[0], widths[0], row[1], widths[1], row[2]));
}

void test(ShellCall& call) {
  if (call.flags.size() != 1)
    throw UsageError(call.flags.empty() ? "No test flag given" : "Only one test flag is allowed");
  call.attempt([&] {
    const std::vector<Path> matches = expand(call.paths[0], call.usual);
    if (matches.empty()) fail({call.paths[0], {}, call.usual}, no_such_file);
    const char flag = call.flags.begin()->front();
    if (!std::ranges::all_of(matches, [&](const Path& path) { return passes(path, flag); }))
      call.status = 1;
  });
}

}  // namespace rankfold::detail::hdfs
