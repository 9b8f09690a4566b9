// Lists an input, plans its shards and tasks, and runs passes over it.

#include "rankfold/input/input.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <set>

#include "rankfold/base/public/hash.h"
#include "rankfold/comm/launch/launcher.h"
#include "rankfold/comm/via_root.h"
#include "rankfold/compress/blocks.h"
#include "rankfold/input/files_ahead.h"
#include "rankfold/input/group/reader_group.h"
#include "rankfold/input/open_shard.h"

namespace rankfold::detail {
namespace {

std::uint64_t hash_of_splits(const InputPlan& plan) {
  Bytes split_hash;
  for (const Shard& shard : plan.shards) split_hash.append_varint(shard.end);
  for (const Task& task : plan.tasks) split_hash.append_varint(task.shards);
  return hash_bytes(split_hash.view());
}

std::string signature_of(const InputFile& file) {
  std::string bytes(std::min<std::uint64_t>(file.bytes, signature_bytes), '\0');
  FileSource(file).file().read_at(0, bytes.data(), bytes.size());
  return bytes;
}

// A MapFile is a directory of SequenceFiles, of which only `data` holds records.
void drop_map_file_indexes(std::vector<InputFile>& files) {
  namespace fs = std::filesystem;
  const auto is_sequence = [](const InputFile& file) {
    return !file.pipe && signature_of(file).starts_with("SEQ\6");
  };
  std::set<fs::path> map_files;
  for (const InputFile& file : files) {
    if (file.path.ends_with("/index") && is_sequence(file))
      map_files.insert(fs::path(file.path).parent_path());
  }
  std::set<std::string> dropped;
  for (const InputFile& file : files) {
    if (!file.path.ends_with("/data")) continue;
    const fs::path directory = fs::path(file.path).parent_path();
    if (map_files.contains(directory)) dropped.insert({directory / "index", directory / "bloom"});
  }
  std::erase_if(files, [&](const InputFile& file) { return dropped.contains(file.path); });
}

}  // namespace

std::uint64_t fingerprint_of(const std::vector<InputFile>& files) {
  std::uint64_t fingerprint = 0;
  for (const InputFile& file : files) {  // checkpoints hold it, so this is part of their format
    const std::string path = store_of(file.path).absolute(file.path) + file.version;
    fingerprint = hash_bytes(
        encode_value(std::tuple(fingerprint, path, file.bytes, file.modified_ns, file.pipe)));
  }
  return fingerprint;
}

// What goes with an assignment.
struct Input::Details {
  std::vector<Shard> shards;
  std::map<std::uint32_t, Layout> layouts;

  const Layout* layout_of(const Shard& shard) const {
    const auto found = layouts.find(shard.table);
    return found == layouts.end() ? nullptr : &found->second;
  }

  void read(Pass& pass, Content content, VisitShard visit) const {
    FilesAhead ahead(pass, shards);
    for (std::uint64_t before = 0; const Shard& shard : shards) {
      read_shard(pass, shard, ahead.next(), before, content, [&](ShardReader& shard_reader) {
        const bool is_member = shard_reader.name() != shard.file.path;  // of an archive
        pass.read(shard_reader, {shard, is_member ? nullptr : layout_of(shard), shard.state},
                  visit);
      });
      before += shard.end - shard.begin;
    }
  }

  template <class Archive>
  void serialize(Archive& archive, unsigned /*version*/) {
    archive& shards& layouts;
  }
};

Input::Input(Comm& comm, Report& report, const std::vector<std::string>& paths,
             InputOptions options)
    : comm_(comm), report_(report), options_(std::move(options)), number_(++report.inputs_opened) {
  const Phase phase(report, "list");
  if (comm.is_root()) {
    std::vector<std::string> empty;
    ListOptions listing = options_.listing;
    listing.on_empty = [&](const std::string& directory) { empty.push_back(directory); };
    files_ = list_inputs(paths, listing);
    if (!empty.empty()) {
      const std::string words = fmt::format(
          "{}{} has no file to read; names that start with . or _ are left out", empty[0],
          empty.size() > 1 ? fmt::format(", like {} more,", empty.size() - 1) : "");
      if (files_.empty() && !options_.may_have_no_file) throw Error(words);
      report.note(words);
    }
    for (const std::string& output : options_.outputs) check_not_input(output, files_);
  }
  const auto marks = parallel_map(comm, files_, [&](const InputFile& file) {
    return store_of(file.path).mark(file, comm.rank());
  });
  for (std::size_t i = 0; i < marks.size(); ++i) files_[i].mark = marks[i];
  drop_map_file_indexes(files_);
  plan();
  if (!files_.empty()) {
    facts_.files = files_.size();
    if (std::ranges::any_of(files_,
                            [](const InputFile& file) { return file.path.find('=') != npos; }))
      std::ranges::transform(paths, std::back_inserter(facts_.roots), root_of);
    facts_.tasks = plan_.tasks.size();
    facts_.has_large_stream = plan_.has_large_stream;
    facts_.fingerprint = fingerprint_of(files_);
    facts_.split_hash = hash_of_splits(plan_);
    facts_.has_pipe = std::ranges::any_of(files_, &InputFile::pipe);
    facts_.has_standard_input = std::ranges::any_of(files_, &InputFile::is_standard_input);
    facts_.first = files_.front();
    if (!facts_.first.pipe) facts_.first_bytes = signature_of(facts_.first);
  }
  facts_ = comm.broadcast(facts_);
  if (facts_.has_standard_input && !comm.is_root()) discard_copy_of_standard_input();
  if (comm.is_root()) report.used_input({paths, facts_.files, facts_.bytes});
}

void Input::plan() {
  for (const InputFile& file : files_) facts_.bytes += file.bytes;
  const SplitPolicy split_policy = options_.split_policy(facts_.bytes);
  const std::vector<std::size_t> places = files_to_probe(files_, comm_.ranks(), split_policy);
  std::vector<std::pair<InputFile, bool>> large;  // and whether a reader group might read it
  large.reserve(places.size());
  for (const std::size_t place : places)
    large.emplace_back(
        files_[place],
        !split_policy.are_tasks && 2 * files_[place].bytes * comm_.ranks() > facts_.bytes / 16);
  const auto found = parallel_map(comm_, large, [&](const std::pair<InputFile, bool>& item) {
    const InputFile& file = item.first;
    if (is_plain(signature_of(file), file.path, options_.decompression))
      return FileCompression{true};
    FileSource source(file);
    return FileCompression{
        false, item.second ? range_bytes_for(source, file.path, options_.decompression) : 0};
  });
  std::map<std::size_t, FileCompression> compressions;
  for (std::size_t i = 0; i < found.size(); ++i) compressions[places[i]] = found[i];
  plan_ = plan_tasks(files_, comm_.ranks(), split_policy, compressions);
}

void Input::note_idle_ranks(const std::vector<Task>& tasks) const {
  double total = 0;
  double longest = 0;
  for (const Task& task : tasks) {
    total += task.cost;
    if (!task.is_short) longest = std::max(longest, task.cost / task.readers);
  }
  const SplitPolicy split_policy = options_.split_policy(facts_.bytes);
  if (longest == 0 || (split_policy.shard_bytes == UINT64_MAX && !split_policy.joins)) return;
  const auto busy = std::max(static_cast<std::size_t>(std::lround(total / longest)),
                             split_policy.are_tasks ? tasks.size() : 0);
  if (busy >= comm_.ranks()) return;
  report_.note(fmt::format(
      "{} of {} ranks were idle for most of the reading: {}", comm_.ranks() - busy, comm_.size(),
      split_policy.are_tasks ? "there are too few map tasks"
                             : "a compressed file or a pipe could not be shared among all"));
}

void Input::run_pass(Observer& observer, bool with_groups, ReadAssignment read_assignment) {
  const bool is_first = !is_uncounted_ && !report_.inputs_read.contains(number_);
  if (!can_be_read_again())
    throw Error("this job reads its input twice, which a pipe does not allow");
  has_been_read_ = true;
  std::vector<Task> tasks = plan_.tasks;
  for (Task& task : tasks) {
    task.readers = with_groups ? task.readers : 1;
    task.has_barriers &= with_groups && observer.barriers != nullptr;
  }
  note_idle_ranks(tasks);
  const auto describe = [this](const Task& task) {
    const auto first = plan_.shards.begin() + task.first_shard;
    Details details{{first, first + task.shards}, {}};
    for (const Shard& shard : details.shards) {
      if (const auto found = layouts_.find(shard.table); found != layouts_.end())
        details.layouts.insert(*found);
    }
    return encode_value(details);
  };
  Pass pass(comm_, report_, options_, observer, facts_.bytes, is_first);
  const auto read_assignments = [&](TaskRequester& assignments) {
    Agreement& agreement = comm_.agreement();
    const auto local = agreement.forbid_collectives();
    const auto reading = agreement.start_reading();
    while (const auto assignment = assignments.next(observer)) {
      const auto details = decode_value<Details>(assignment->details);
      pass.start_task(assignment->task);
      try {
        read_assignment(pass, *assignment, details);
      } catch (const Error& error) {
        const auto is_named = [&](const Shard& shard) {
          return std::string_view(error.what()).starts_with(name_of(shard.file));
        };
        if (std::ranges::any_of(details.shards, is_named)) agreement.blame_record();
        throw;
      }
    }
    pass.count_totals();
  };
  // With barriers, no pass can follow another's choice of ranks.
  const auto forget_assignees = [&] {
    if (observer.barriers == nullptr) return;
    groups_ = {};
    assignees_.clear();
  };
  forget_assignees();
  schedule_tasks(comm_, {std::move(tasks), describe, facts_.split_hash},
                 groups_[with_groups ? 1 : 0], observer, read_assignments);
  forget_assignees();
  layouts_.clear();
  if (!is_uncounted_) report_.inputs_read.insert(number_);
}

void Input::read(Observer& observer, VisitShard visit, const Sniffer* format, Content content) {
  run_pass(observer, format != nullptr,
           [&](Pass& pass, const Assignment& assignment, const Details& details) {
             if (assignment.group.size() == 1 && !assignment.task.has_barriers) {
               pass.start_segment(assignment.task.segment);
               return details.read(pass, content, visit);
             }
             const Shard& shard = details.shards.front();
             const ReaderGroup work{pass,    assignment, shard, details.layout_of(shard),
                                    *format, visit};
             const std::optional<ResumePoint> resumed = work.resumed();
             assignment.task.range_bytes > 0 && (!resumed || resumed->blocks)
                 ? read_parallel_blocks(work)
                 : read_distributed(work, assignees_[assignment.task.segment]);
           });
}

void Input::read_in_order(Observer& observer, VisitShard visit) {
  if (!can_be_read_again())
    throw Error("this job reads its input twice, which a pipe does not allow");
  has_been_read_ = true;
  Pass pass(comm_, report_, options_, observer, facts_.bytes,
            report_.inputs_read.insert(number_).second);
  if (!comm_.is_root()) return;
  const auto local = comm_.agreement().forbid_collectives();
  pass.start_task({.readers = static_cast<std::uint32_t>(comm_.size()),
                   .bytes = facts_.bytes,
                   .is_pipe = facts_.has_pipe});
  pass.start_segment(0);
  bool is_stopped = false;
  for (auto next = plan_.shards.begin(); next != plan_.shards.end() && !is_stopped; ++next) {
    if (next->begin > 0) continue;
    Shard whole = *next;
    whole.end = whole.file.bytes;
    read_shard(pass, whole, [&](ShardReader& shard_reader) {
      pass.read(shard_reader, {whole, nullptr, {}}, visit);
      is_stopped = shard_reader.is_stopped();
    });
  }
  comm_.agreement().now_reading(UINT32_MAX);
  pass.count_totals();
}

void Input::read_tasks(Observer& observer, FunctionRef<void(const Task&, ReadShards)> visit) {
  run_pass(observer, false, [&](Pass& pass, const Assignment& assignment, const Details& details) {
    pass.start_segment(assignment.task.segment);
    visit(assignment.task, [&, before = pass.totals](VisitShard visit_shard) {
      pass.totals = before;
      details.read(pass, Content::text, visit_shard);
    });
  });
}

bool Input::look(const Shard& shard, FunctionRef<void(ShardReader&)> visit, Content content) {
  return look_at_shard(comm_, options_, shard, content, visit);
}

void Input::keep_pipes(std::uint64_t most_bytes) const {
  options_.pipes->pool = options_.pool;
  options_.pipes->most_kept = std::max(options_.pipes->most_kept, most_bytes);
}

bool Input::can_be_read_again() const {
  return !facts_.has_pipe || !has_been_read_ || !comm_.any(options_.pipes->has_lost_bytes);
}

void Input::check_first_unchanged() const { FileSource(facts_.first).file().check_unchanged(); }

}  // namespace rankfold::detail
