#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "rankfold/base/scoped_value.h"
#include "rankfold/input/pass.h"
#include "rankfold/input/scheduler.h"

namespace rankfold::detail {

std::uint64_t fingerprint_of(const std::vector<InputFile>& files);  // of paths, sizes and times

// Files, listed once by rank 0, and read by the ranks in tasks.
class Input : Immovable {
 public:
  Input(Comm& comm, Report& report, const std::vector<std::string>& paths,
        InputOptions options);  // collective

  Comm& comm() const { return comm_; }
  Report& report() const { return report_; }
  const InputOptions& options() const { return options_; }

  // These three are on rank 0 alone. Sniffing fills in the shards and the layouts, by table.
  const std::vector<InputFile>& files() const { return files_; }
  std::vector<Shard>& shards() { return plan_.shards; }
  std::map<std::uint32_t, Layout>& layouts() { return layouts_; }

  struct Facts {
    std::uint64_t files = 0;
    std::uint64_t bytes = 0;
    std::uint64_t tasks = 0;
    std::uint64_t fingerprint = 0;
    std::uint64_t split_hash = 0;    // a hash of the shards and tasks
    std::vector<std::string> roots;  // see root_of()
    bool has_pipe = false;
    bool has_large_stream = false;  // see InputPlan
    bool has_standard_input = false;
    InputFile first;
    std::string first_bytes;  // of that file, unless it is a pipe

    template <class Archive>
    void serialize(Archive& archive, unsigned /*version*/) {
      archive& files& bytes& tasks& fingerprint& split_hash& roots& has_pipe& has_large_stream&
          has_standard_input& first& first_bytes;
    }
  };
  const Facts& facts() const { return facts_; }

  // Both are collective at their start, and give this rank's shards in input order. Every pass
  // gives a rank the tasks that the first did, unless the observer has barriers.

  // With a `format`, a large compressed file is read by several ranks.
  void read(Observer& observer, VisitShard visit, const Sniffer* format,
            Content content = Content::text);
  // The same on rank 0 alone, a whole file at a time, until `visit` stops one.
  void read_in_order(Observer& observer, VisitShard visit);
  // For a caller that has something to do before and after each task. If that fails, it may read
  // the task again, unless it is a pipe.
  using ReadShards = FunctionRef<void(VisitShard)>;
  void read_tasks(Observer& observer, FunctionRef<void(const Task&, ReadShards)> visit);

  // Opens a shard, without counting anything or minding bad records. Both return whether `visit`
  // stopped a shard.
  bool look(const Shard& shard, FunctionRef<void(ShardReader&)> visit,
            Content content = Content::text);
  bool look(const InputFile& file, FunctionRef<void(ShardReader&)> visit) {
    return look({.file = file, .end = file.bytes}, visit);
  }
  // Pipes can be read again if they are kept, up to so many bytes, in the pool or in scratch space.
  void keep_pipes(std::uint64_t most_bytes) const;
  bool can_be_read_again() const;  // collective
  // Their rows are passed on as they come, until `is_abandoned` says on rank 0 that nobody wants
  // more.
  void follow_pipes(std::function<bool()> is_abandoned) const {
    options_.pipes->is_abandoned = std::move(is_abandoned);
  }

  void check_first_unchanged() const;  // for a caller that has read it by itself
  // While the result lives, passes add nothing to the report. A later pass counts instead.
  ScopedValue<bool> read_uncounted() { return {is_uncounted_, true}; }
  bool is_uncounted() const { return is_uncounted_; }
  void set_auxiliary() { options_.is_auxiliary = true; }

 private:
  struct Details;
  using ReadAssignment = FunctionRef<void(Pass&, const Assignment&, const Details&)>;

  void plan();
  void run_pass(Observer& observer, bool with_groups, ReadAssignment read_assignment);
  void note_idle_ranks(const std::vector<Task>& tasks) const;

  Comm& comm_;
  Report& report_;
  InputOptions options_;
  std::uint64_t number_;
  std::vector<InputFile> files_;
  InputPlan plan_;
  std::map<std::uint32_t, Layout> layouts_;
  Facts facts_;
  bool is_uncounted_ = false;
  bool has_been_read_ = false;
  std::array<ReaderGroups, 2> groups_;  // of earlier passes, without and with reader groups
  std::map<std::uint32_t, std::vector<int>>
      assignees_;  // by task, of the chunks that this rank sent
};

}  // namespace rankfold::detail
