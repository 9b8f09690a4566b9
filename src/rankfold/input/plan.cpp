#include "rankfold/input/plan.h"

#include <algorithm>
#include <numeric>
#include <queue>

#include "rankfold/base/public/integers.h"
#include "rankfold/base/public/sizes.h"
#include "rankfold/base/public/strings.h"
#include "rankfold/compress/codec.h"

namespace rankfold::detail {
namespace {

constexpr double cost_of_opening = 4096;  // in bytes read
constexpr double cost_of_unpacking = 4;   // for each packed byte

struct Unit {
  Shard shard;
  double cost;
  bool cuttable = false;
  bool floating = false;  // placed by size, not by its place in the input
  std::size_t rank = 0;
  bool follows = false;  // in the task of the unit before it, which bears its cost
};

double cost_of(std::uint64_t bytes, bool packed) {
  return cost_of_opening + static_cast<double>(bytes) * (packed ? cost_of_unpacking : 1);
}

std::vector<Unit> make_units(const std::vector<InputFile>& files, std::size_t ranks,
                             std::uint64_t shard_bytes,
                             FunctionRef<bool(const InputFile&)> can_cut) {
  double total = 0;
  for (const InputFile& file : files) total += cost_of(file.bytes, false);
  const double share = total / static_cast<double>(ranks);
  std::vector<Unit> units;
  for (const InputFile& file : files) {
    const Shard whole{.file = file, .end = file.bytes};
    const bool matters =
        shard_bytes > 0 ? file.bytes > shard_bytes : cost_of(file.bytes, false) > share / 16;
    if (file.pipe) {
      units.push_back({whole, share, false, true});
    } else if (!matters) {
      const bool packed = codec_by_extension(file.path) != Codec::none;
      units.push_back({whole, cost_of(file.bytes, packed), false, shard_bytes > 0});
    } else if (!can_cut(file)) {
      units.push_back({whole, cost_of(file.bytes, true), false, true});
    } else if (shard_bytes == 0) {
      units.push_back({whole, cost_of(file.bytes, false), true});
    } else {
      for (std::uint64_t begin = 0; begin < file.bytes; begin += shard_bytes) {
        const std::uint64_t end = std::min(begin + shard_bytes, file.bytes);
        units.push_back(
            {{.file = file, .begin = begin, .end = end}, cost_of(end - begin, false), false, true});
      }
    }
  }
  return units;
}

void join_into_tasks(std::vector<Unit>& units, std::uint64_t task_bytes) {
  Unit* leader = nullptr;
  std::uint64_t bytes = 0;
  for (Unit& unit : units) {
    unit.follows = leader != nullptr && bytes < task_bytes && !unit.shard.file.pipe;
    if (unit.follows) {
      leader->cost += unit.cost;
    } else {
      leader = &unit;
      bytes = 0;
    }
    bytes += unit.shard.end - unit.shard.begin;
  }
}

void place_largest_first(std::vector<Unit>& units, std::vector<double>& loads) {
  std::vector<Unit*> waiting;
  for (Unit& unit : units) {
    if (unit.shard.file.pipe) {
      loads[0] += unit.cost;
    } else if (unit.floating && !unit.follows) {
      waiting.push_back(&unit);
    }
  }
  std::ranges::stable_sort(waiting, std::greater{}, &Unit::cost);
  using Load = std::pair<double, std::size_t>;
  std::priority_queue<Load, std::vector<Load>, std::greater<>> lightest;
  for (std::size_t rank = 0; rank < loads.size(); ++rank) lightest.emplace(loads[rank], rank);
  for (Unit* unit : waiting) {
    unit->rank = lightest.top().second;
    lightest.pop();
    lightest.emplace(loads[unit->rank] += unit->cost, unit->rank);
  }
  for (std::size_t i = 1; i < units.size(); ++i) {
    if (units[i].follows) units[i].rank = units[i - 1].rank;
  }
}

// The load that the lighter ranks reach when `amount` is poured over them.
double level_after(std::vector<double> loads, double amount) {
  std::ranges::sort(loads);
  double level = 0;
  for (std::size_t count = 1; count <= loads.size(); ++count) {
    amount += loads[count - 1];
    level = amount / static_cast<double>(count);
    if (count < loads.size() && level <= loads[count]) break;
  }
  return level;
}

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

void find_tables(Plan& plan, std::size_t count) {
  constexpr std::size_t parts_sampled = 8;
  std::vector<Shard*> in_order(count);
  for (auto& of_rank : plan.shards) {
    for (Shard& shard : of_rank) in_order[shard.index] = &shard;
  }
  Shard* first = nullptr;
  std::optional<std::string> family;
  for (Shard* shard : in_order) {
    if (shard->begin == 0) {
      const auto own_family = family_of(shard->file);
      if (!own_family || own_family != family) first = shard;
      family = own_family;
      // Packed parts that are empty must leave room for some that are not.
      std::vector<InputFile>& sample = first->first_parts;
      const auto is_tiny = [](const InputFile& file) { return file.bytes <= 20; };
      const std::size_t room = is_tiny(shard->file) ? parts_sampled : 2 * parts_sampled;
      if (family && shard->file.bytes > 0 && sample.size() < room) sample.push_back(shard->file);
    }
    shard->table = first->index;
    if (shard != first) shard->shares_table = first->shares_table = true;
  }
}

}  // namespace

std::uint64_t usual_shard_bytes(std::uint64_t input_bytes) {
  return std::min<std::uint64_t>(std::bit_ceil(input_bytes / 32768), 16 * mib);
}

Plan plan_shards(const std::vector<InputFile>& files, std::size_t ranks, Cutting cutting,
                 FunctionRef<bool(const InputFile&)> can_cut) {
  std::vector<Unit> units = make_units(files, ranks, cutting.shard_bytes, can_cut);
  if (cutting.joins) join_into_tasks(units, cutting.shard_bytes);
  std::vector<double> loads(ranks);
  place_largest_first(units, loads);

  double in_order = 0;
  for (const Unit& unit : units) in_order += unit.floating ? 0 : unit.cost;
  const double level = level_after(loads, in_order);

  std::uint64_t input_bytes = 0;
  for (const InputFile& file : files) input_bytes += file.bytes;
  const std::uint64_t step = usual_shard_bytes(input_bytes);

  Plan plan{std::vector<std::vector<Shard>>(ranks)};
  std::size_t shard_count = 0;
  const auto give = [&](std::size_t rank, Shard shard, bool follows = false) {
    shard.index = narrow<std::uint32_t>(shard_count++);
    if (!follows) ++plan.tasks;
    shard.task = narrow<std::uint32_t>(plan.tasks - 1);
    plan.shards[rank].push_back(std::move(shard));
  };
  std::size_t rank = 0;
  double room = std::max(0.0, level - loads[0]);  // what a rank overdraws, the next one lacks
  const auto next_rank = [&] { room += std::max(0.0, level - loads[++rank]); };
  for (Unit& unit : units) {
    if (unit.floating) {
      give(unit.rank, std::move(unit.shard), unit.follows);
      continue;
    }
    Shard rest = std::move(unit.shard);
    double cost_placed = 0;
    for (; rank + 1 < ranks && room < (unit.cuttable ? unit.cost - cost_placed : unit.cost / 2);
         next_rank()) {
      if (!unit.cuttable || room <= 0) continue;
      cost_placed += room;
      room = 0;
      const auto cut =
          static_cast<std::uint64_t>(static_cast<double>(rest.end) * cost_placed / unit.cost) /
          step * step;
      if (cut <= rest.begin || cut >= rest.end) continue;
      give(rank, {.file = rest.file, .begin = rest.begin, .end = cut});
      rest.begin = cut;
    }
    room -= unit.cost - cost_placed;
    give(rank, std::move(rest));
  }

  find_tables(plan, shard_count);

  const double busiest = std::ranges::max(loads);
  plan.idle_ranks = static_cast<std::size_t>(std::ranges::count_if(
      loads, [&](double load) { return std::max(load, level) < busiest / 2; }));
  return plan;
}

}  // namespace rankfold::detail
