// The part of TableFiles that checks a plan's guesses while the files are read.

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "rankfold/checkpoint/stage_run.h"
#include "rankfold/comm/via_root.h"
#include "rankfold/input/conclude.h"
#include "rankfold/input/read_format.h"
#include "rankfold/table/scan/table_files.h"

namespace rankfold::detail {
namespace {

void check_member_count(std::size_t count) {
  constexpr std::size_t most = 100'000;
  if (count <= most) return;
  throw Error(
      fmt::format("the records have more than {} different members, which is too many for columns; "
                  "choose some with `filter --fields`",
                  most));
}

std::string late_member(const std::string& name) {
  return "the field " + excerpt(name) +
         " is in none of the first records, which give the columns of a pipe; read a file, or "
         "choose the fields with `filter --fields`";
}

std::string type_shown(const ColumnSpec& spec) {
  return spec.written_type().id == TypeId::null ? "empty" : spec.written_type().name();
}

std::string advice_on_type(const ColumnSpec& spec) {
  return fmt::format("say what it is with --type {}={}", spec.name,
                     spec.written_type().family() == Family::none ? "text" : type_shown(spec));
}

}  // namespace

TableFiles::ScanStatistics TableFiles::ScanStatistics::merged(ScanStatistics a,
                                                              const ScanStatistics& b) {
  for (const auto& [slot, counts] : b.counts) a.counts[slot] = a.counts[slot] + counts;
  for (const auto& [name, place] : b.new_names) {
    Place& first = a.new_names.try_emplace(name, place).first->second;
    first = std::min(first, place);
  }
  check_member_count(a.new_names.size());
  a.mixed_case.insert(b.mixed_case.begin(), b.mixed_case.end());
  a.has_stopped |= b.has_stopped;
  return a;
}

bool TableFiles::has_guesses() const {
  return (needs_all_names && !knows_all_names()) || std::ranges::any_of(slots, &Slot::is_counted);
}

bool TableFiles::counts_whole_rows() const {
  return std::ranges::any_of(std::span(slots).subspan(first_own_slot()), &Slot::is_counted);
}

bool TableFiles::is_easily_wrong() const {
  return (needs_all_names && !knows_all_names()) ||
         std::ranges::any_of(slots, &Slot::is_easily_wrong);
}

// Checkpoints may renumber the segments, by which the names are put in order.
bool TableFiles::needs_count_in_advance() const {
  return (engine_.journal != nullptr && needs_all_names && !knows_all_names()) ||
         std::ranges::any_of(
             slots, [](const Slot& slot) { return slot.use.must_be_known && slot.is_counted(); });
}

bool TableFiles::count_in_advance() {
  if (!has_guesses()) return false;
  input_.keep_pipes(UINT64_MAX);
  start_statistics();
  run_stage(engine_, {.name = "types"}, [&](StageRun&) {
    const Phase phase(engine_.report, "survey");
    const auto on_trial = input_.read_uncounted();
    Observer no_observer;
    read({.has_whole_rows = counts_whole_rows()}, no_observer, [](SourceBatch&) {});
    return StageResult{};
  });
  end_statistics();
  return true;
}

void TableFiles::start_statistics() {
  statistics_ = {};
  counted_.clear();
  for (std::size_t slot = 0; slot < slots.size(); ++slot) {
    if (slots[slot].is_counted()) counted_.push_back(slot);
  }
  saved_statistics_.emplace(engine_, statistics_, &ScanStatistics::merged);
}

void TableFiles::refuse_cell(SourceBatch& batch, std::size_t slot, const ColumnPtr& cells) const {
  const Slot& own = slots[slot];
  CellCounts counts;
  std::uint32_t row = 0;
  for (; row < batch.rows(); ++row) {
    counts.add(*take(cells, {&row, 1}), own.spec.storage, batch.parser(slot), Family::none);
    if (own.is_contradicted_by(counts) || row + 1 == batch.rows()) break;
  }
  throw Error(fmt::format(
      "{}: {} changes the type of {}, which was {} in the rows that have been written; {}",
      batch.place_of(row), excerpt(cells->texts()[row]), excerpt(own.spec.name),
      type_shown(own.typed()), advice_on_type(own.typed_by(own.counts + counts))));
}

void TableFiles::count(SourceBatch& batch, const ScanOptions& pass, ScanStatistics::Place& place) {
  for (const std::size_t slot : counted_) {
    const Slot& own = slots[slot];
    CellCounts& counts = statistics_.counts[slot];
    RowFaults faults;
    ColumnPtr cells = without_dictionary(column(batch, slot, faults));
    if (batch.rows_wanted() < batch.rows()) cells = take(cells, all_rows(batch.rows_wanted()));
    counts.add(*cells, own.spec.storage, batch.parser(slot),
               counts.values() > 0 ? counts.family() : own.family());
    if (!pass.stops_at_wrong_guess || !own.is_contradicted_by(counts)) continue;
    if (!pass.can_start_again) refuse_cell(batch, slot, cells);
    statistics_.has_stopped = true;
  }
  for (std::string& name : batch.take_new_names()) {
    if (!pass.can_start_again) throw Error(batch.shard.name() + ": " + late_member(name));
    ++place.second;
    statistics_.new_names.try_emplace(std::move(name), place);
    check_member_count(statistics_.new_names.size() + head_.names.size());
    statistics_.has_stopped = true;
  }
}

void TableFiles::read(const ScanOptions& pass, Observer& observer, VisitSourceBatch visit) {
  TableReader& reader = reader_.emplace(request_of(pass));
  const CheckpointedVariable findings(engine_, reader.request.found, std::plus{});
  if (pass.prefix != nullptr) return read_prefix(pass, observer, visit);
  ScanStatistics::Place place;
  ForwardingObserver forwarding(observer, [&](std::uint32_t segment) { place.first = segment; });
  read_format(input_, reader, forwarding, [&](SourceBatch& batch) {
    if (saved_statistics_) count(batch, pass, place);
    if (!statistics_.has_stopped) visit(batch);
  });
}

// The types are then those of the head and of the rows that were wanted.
void TableFiles::read_prefix(const ScanOptions& pass, Observer& observer, VisitSourceBatch visit) {
  TableReader& reader = reader_.value();
  ScanStatistics::Place place;
  bool has_stopped = false;
  const auto read_shard = [&](ShardReader& shard, const Layout& layout, RowState state) {
    reader.read(shard, layout, state, [&](SourceBatch& batch) {
      visit(batch);
      count(batch, pass, place);
      pass.prefix->count(batch.rows(), shard);
    });
    has_stopped |= shard.is_stopped();
  };
  read_shards(input_, reader, observer, read_shard, pass.prefix);
  if (!has_stopped) return;
  for (const std::size_t slot : counted_)
    statistics_.counts[slot] = statistics_.counts[slot] + slots[slot].counts;
  // Only the rest can tell if a member that has not come yet is misspelt.
  const NameIndex known(first_names_);
  for (std::size_t field = 0; field < request_.fields.size(); ++field) {
    const bool is_unseen =
        reader.request.found.records_with.at(field)++ == 0 && reader.request.found.json_records > 0;
    pass.prefix->gave_up |=
        is_unseen && !known.find(request_.fields[field].name) && !input_.facts().has_pipe;
  }
}

void TableFiles::conclude() {
  if (!reader_) return;
  const auto note_mixed_case = [this](std::size_t field) { statistics_.mixed_case.insert(field); };
  saved_statistics_ ? detail::conclude(input_, *reader_, note_mixed_case)
                    : detail::conclude(input_, *reader_);
  reader_.reset();
}

void TableFiles::add_names(const std::map<std::string, ScanStatistics::Place>& names) {
  std::vector<std::pair<ScanStatistics::Place, std::string>> in_order;
  in_order.reserve(names.size());
  for (const auto& [name, place] : names) in_order.emplace_back(place, name);
  std::ranges::sort(in_order);
  const std::size_t before = slots.size();
  for (const auto& [place, name] : in_order) {
    head_.names.push_back(name);
    slots.push_back({{.name = name, .storage = Storage::json, .locale = head_.locale}});
  }
  apply_declared_types(before);
  if (!names.empty()) wrong_guess_ = late_member(in_order[0].second);
}

bool TableFiles::end_statistics() {
  Comm& comm = engine_.comm;
  saved_statistics_.reset();
  ScanStatistics statistics = std::exchange(statistics_, {});

  std::vector<std::uint64_t> sums;
  std::vector<std::uint64_t> maxima;
  for (const std::size_t slot : counted_) {
    std::ranges::copy(statistics.counts[slot].counts, std::back_inserter(sums));
    std::ranges::copy(statistics.counts[slot].maxima, std::back_inserter(maxima));
  }
  if (!counted_.empty()) {
    comm.sum(sums);
    comm.max(maxima);
  }
  for (std::size_t i = 0; i < counted_.size(); ++i) {
    Slot& slot = slots[counted_[i]];
    const ColumnSpec guess = slot.typed();
    std::copy_n(&sums[i * CellCounts::count_kinds], CellCounts::count_kinds,
                slot.counts.counts.begin());
    std::copy_n(&maxima[i * CellCounts::maximum_kinds], CellCounts::maximum_kinds,
                slot.counts.maxima.begin());
    slot.is_known = true;
    const ColumnSpec found = slot.typed();
    if (guess.type != found.type || guess.written_type() != found.written_type() ||
        wrong_guess_.empty())
      wrong_guess_ =
          fmt::format("{} is {} in the first rows of {}, but not in the rest; {}",
                      excerpt(guess.name), type_shown(guess), head_.file, advice_on_type(found));
  }

  statistics.counts.clear();
  if (comm.any(statistics.has_stopped || !statistics.mixed_case.empty()))
    statistics = fold_at_root(comm, statistics, [](std::vector<ScanStatistics>& all) {
      return std::accumulate(all.begin(), all.end(), ScanStatistics{}, &ScanStatistics::merged);
    });
  has_seen_all_names_ |= needs_all_names;
  add_names(statistics.new_names);
  for (const std::size_t field : statistics.mixed_case) {
    slots[field].is_exact = true;
    slots[field].is_known = false;
    wrong_guess_ = fmt::format(
        "the first records of {} have {} in another letter case alone, and later ones as it is "
        "named",
        head_.file, excerpt(slots[field].spec.name));
  }
  return !statistics.has_stopped && statistics.mixed_case.empty();
}

}  // namespace rankfold::detail
