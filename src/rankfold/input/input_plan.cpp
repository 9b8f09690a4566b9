// Cuts the input into shards, and groups those into tasks. Tasks shrink toward the end of the input
// (guided self-scheduling): large ones cost few messages, and small last ones let the ranks finish
// together.

#include "rankfold/input/input_plan.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "rankfold/base/public/integers.h"
#include "rankfold/base/public/sizes.h"
#include "rankfold/base/public/strings.h"
#include "rankfold/compress/codec.h"
#include "rankfold/formats/parquet/parquet.h"

namespace rankfold::detail {
namespace {

// Costs are in bytes of plain text.
constexpr double cost_of_opening = 4096;
constexpr double smallest_task = mib;
constexpr double largest_task = 64 * mib;
constexpr double largest_whole_file = 4 * largest_task;
constexpr std::uint32_t most_readers = 256;

double cost_of(const InputFile& file, bool is_compressed = false) {
  const Codec codec = codec_by_extension(file.path);
  const double usual = is_compressed || codec != Codec::none ? 4 : 1;
  const double for_each_byte = codec == Codec::bzip2 ? 25 : (codec == Codec::xz ? 12 : usual);
  return cost_of_opening + for_each_byte * static_cast<double>(file.bytes);
}

// A shard of an object costs a round trip, and most of a Parquet file's bytes may go unread.
bool is_slow_to_start(const InputFile& file) {
  return !file.version.empty() || is_named_parquet(file.path);
}

// A pipe is taken to cost more than all else together.
std::vector<double> costs_of(const std::vector<InputFile>& files,
                             const std::map<std::size_t, FileCompression>& compressions) {
  std::vector<double> costs;
  double total = 0;
  for (const InputFile& file : files) {
    const auto probed = compressions.find(costs.size());
    total +=
        costs.emplace_back(cost_of(file, probed != compressions.end() && !probed->second.is_plain));
  }
  for (std::size_t i = 0; i < files.size(); ++i) costs[i] = files[i].pipe ? 2 * total : costs[i];
  return costs;
}

// A slow rank may hold two tasks, and must finish them in the time that the others take for the
// rest.
class TaskSizes {
 public:
  TaskSizes(const std::vector<InputFile>& files, const std::vector<double>& costs,
            std::size_t ranks)
      : smallest_(std::ranges::any_of(files, is_slow_to_start) ? 16 * smallest_task
                                                               : smallest_task),
        ranks_(static_cast<double>(ranks)),
        total_(std::reduce(costs.begin(), costs.end())),
        left_(total_) {}

  double total() const { return total_; }
  double share() const { return total_ / ranks_; }
  double next() const { return ranks_ == 1 ? total_ : std::min(guided(), largest_task); }
  bool is_worth_splitting(double cost) const {
    return ranks_ > 1 && cost > std::min({2 * guided(), share() / 2, largest_whole_file});
  }
  void take(double cost) { left_ -= cost; }

 private:
  double guided() const { return std::max(left_ / (6 * ranks_), std::min(share(), smallest_)); }

  double smallest_;
  double ranks_;
  double total_;
  double left_;
};

class Planner {
 public:
  Planner(const std::vector<InputFile>& files, const std::vector<double>& costs, std::size_t ranks,
          SplitPolicy split_policy)
      : sizes_(files, costs, ranks), ranks_(ranks), split_policy_(split_policy) {
    for (const InputFile& file : files) input_bytes_ += file.bytes;
  }

  void add_plain(const InputFile& file, double cost) {
    const std::uint64_t step = usual_shard_bytes(input_bytes_);
    const double for_each_byte = cost / static_cast<double>(file.bytes);
    for (std::uint64_t begin = 0; begin < file.bytes;) {
      std::uint64_t length = split_policy_.shard_bytes;
      if (length == 0)
        length =
            static_cast<std::uint64_t>(room() / for_each_byte / static_cast<double>(step) + 1) *
            step;
      length = std::min(length, file.bytes - begin);
      add({.file = file, .begin = begin, .end = begin + length},
          for_each_byte * static_cast<double>(length));
      begin += length;
    }
  }

  void add_whole(const InputFile& file, double cost) {
    if (split_policy_.shard_bytes == 0 && room() < cost / 2) is_open_ = false;
    add({.file = file, .end = file.bytes}, cost);
  }

  void add_large_compressed(const InputFile& file, double cost, std::uint64_t range_bytes) {
    plan_.has_large_stream = true;
    if (split_policy_.joins && !file.pipe) return add_whole(file, cost);
    is_open_ = false;
    add({.file = file, .end = file.bytes}, cost);
    is_open_ = false;
    Task& task = plan_.tasks.back();
    task.is_short = false;
    task.is_pipe = file.pipe;
    if (split_policy_.are_tasks) return;
    // Reader groups that are too large must wait for each other.
    const double shares = cost / sizes_.share();
    task.readers = static_cast<std::uint32_t>(
        std::clamp<double>(2 * cost > sizes_.total() ? std::ceil(shares) : shares, 1,
                           static_cast<double>(std::min<std::size_t>(ranks_, most_readers))));
    task.has_barriers = split_policy_.is_saved && 2 * cost > sizes_.total();
    if (task.has_barriers) task.readers = narrow<std::uint32_t>(ranks_);
    if (task.readers == 1 && !task.has_barriers) return;
    if (range_bytes > 0 && split_policy_.bytes_when_compressed() > 0) {
      range_bytes = split_policy_.shard_bytes;
    } else if (!task.has_barriers) {
      range_bytes = std::min(range_bytes, file.bytes / task.readers + 1);
    }
    if (range_bytes > 0 && range_bytes < file.bytes) {
      task.range_bytes = range_bytes;
      task.segments = narrow<std::uint32_t>((file.bytes + range_bytes - 1) / range_bytes);
      if (!task.has_barriers) task.readers = std::min(task.readers, task.segments);
    } else {  // enough for any likely stream, and few enough for 32 bits
      const std::uint64_t compressed_for_each =
          std::max<std::uint64_t>(4 * kib, input_bytes_ >> 28U);
      task.segments =
          narrow<std::uint32_t>(file.pipe ? 1U << 24U : file.bytes / compressed_for_each + 16384);
    }
  }

  InputPlan finish() {
    std::uint64_t segment = 0;
    for (Task& task : plan_.tasks) {
      task.segment = narrow<std::uint32_t>(segment);
      segment += task.segments;
    }
    return std::move(plan_);
  }

 private:
  double room() const { return is_open_ ? wanted_ - plan_.tasks.back().cost : sizes_.next(); }

  void add(Shard shard, double cost) {
    shard.index = narrow<std::uint32_t>(plan_.shards.size());
    if (!is_open_) {
      wanted_ = sizes_.next();
      plan_.tasks.push_back({.first_shard = shard.index, .bytes_before = bytes_planned_});
    }
    Task& task = plan_.tasks.back();
    ++task.shards;
    task.cost += cost;
    task.bytes += shard.end - shard.begin;
    task.is_short = !split_policy_.are_tasks;
    bytes_planned_ += shard.end - shard.begin;
    sizes_.take(cost);
    plan_.shards.push_back(std::move(shard));
    is_open_ = split_policy_.shard_bytes == 0
                   ? task.cost < wanted_
                   : split_policy_.joins && task.bytes < split_policy_.shard_bytes;
  }

  TaskSizes sizes_;
  std::size_t ranks_;
  SplitPolicy split_policy_;
  std::uint64_t input_bytes_ = 0;
  std::uint64_t bytes_planned_ = 0;
  InputPlan plan_;
  bool is_open_ = false;  // the last task takes more
  double wanted_ = 0;
};

// What the parts of one directory have in common, or nothing for another file.
std::optional<std::string> family_of(const InputFile& file) {
  const std::size_t name = file.path.rfind('/') + 1;
  const std::string_view base = std::string_view(file.path).substr(name);
  const bool is_part =
      base.size() > 5 && base.starts_with("part") && !is_letter(base[4]) && !is_digit(base[4]);
  if (file.pipe || !(is_part || base.ends_with(".part"))) return std::nullopt;
  const std::size_t dot = base.rfind('.');
  const bool has_extension = dot != npos && !all_digits(base.substr(dot + 1));
  return file.path.substr(0, name) + std::string(has_extension ? base.substr(dot) : "");
}

void find_tables(std::vector<Shard>& shards) {
  constexpr std::size_t parts_sampled = 8;
  Shard* first = nullptr;
  std::optional<std::string> family;
  for (Shard& shard : shards) {
    if (shard.begin == 0) {
      const auto own_family = family_of(shard.file);
      if (!own_family || own_family != family) first = &shard;
      family = own_family;
      // Compressed parts that are empty must leave room for some that are not.
      std::vector<InputFile>& sample = first->first_parts;
      const auto is_tiny = [](const InputFile& file) { return file.bytes <= 20; };
      const std::size_t room = is_tiny(shard.file) ? parts_sampled : 2 * parts_sampled;
      if (family && shard.file.bytes > 0 && sample.size() < room) sample.push_back(shard.file);
    }
    shard.table = first->index;
    if (&shard != first) shard.shares_table = first->shares_table = true;
  }
}

}  // namespace

SplitPolicy SplitPolicy::for_saves(std::uint64_t input_bytes, std::uint64_t asked_for) {
  const auto usual = std::clamp<std::uint64_t>(input_bytes / 2048, 256 * kib, 16 * mib);
  return {.shard_bytes = asked_for > 0 ? asked_for : usual,
          .is_saved = true,
          .is_usual = asked_for == 0};
}

std::uint64_t usual_shard_bytes(std::uint64_t input_bytes) {
  return std::min<std::uint64_t>(std::bit_ceil(input_bytes / 32768), 16 * mib);
}

std::vector<std::size_t> files_to_probe(const std::vector<InputFile>& files, std::size_t ranks,
                                        SplitPolicy split_policy) {
  const std::vector<double> costs = costs_of(files, {});
  TaskSizes sizes(files, costs, ranks);
  std::vector<std::size_t> large;
  for (std::size_t i = 0; i < files.size(); ++i) {
    const bool matters = split_policy.shard_bytes > 0 ? files[i].bytes > split_policy.shard_bytes
                                                      : sizes.is_worth_splitting(costs[i]);
    if (matters && !files[i].pipe && files[i].bytes > 0) large.push_back(i);
    sizes.take(costs[i]);
  }
  return large;
}

InputPlan plan_tasks(const std::vector<InputFile>& files, std::size_t ranks,
                     SplitPolicy split_policy,
                     const std::map<std::size_t, FileCompression>& compressions) {
  const std::vector<double> costs = costs_of(files, compressions);
  Planner planner(files, costs, ranks, split_policy);
  for (std::size_t i = 0; i < files.size(); ++i) {
    const auto probed = compressions.find(i);
    if (files[i].pipe) {
      planner.add_large_compressed(files[i], costs[i], 0);
    } else if (probed == compressions.end()) {
      planner.add_whole(files[i], costs[i]);
    } else if (probed->second.is_plain) {
      planner.add_plain(files[i], costs[i]);
    } else {
      planner.add_large_compressed(files[i], costs[i], probed->second.range_bytes);
    }
  }
  InputPlan plan = planner.finish();
  find_tables(plan.shards);
  return plan;
}

}  // namespace rankfold::detail
