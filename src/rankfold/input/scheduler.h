#pragma once

#include <deque>
#include <functional>

#include "rankfold/comm/agreement.h"
#include "rankfold/comm/public/comm.h"
#include "rankfold/input/input_plan.h"
#include "rankfold/input/observer.h"

namespace rankfold::detail {

struct Assignment {
  Task task;
  std::vector<int> group;  // its ranks; the first leads
  std::string details;

  template <class Archive>
  void serialize(Archive& archive, unsigned /*version*/) {
    archive& task& group& details;
  }
};

using ReaderGroups = std::vector<std::vector<int>>;  // by task

// A rank's side of the scheduling. Tasks are assigned in ascending order as ranks become free, so a
// slow rank gets fewer. The first ones are scattered. After that a rank sends a task request to the
// Scheduler on rank 0.
class TaskRequester : Immovable {
 public:
  using Describe = std::function<std::string(const Task&)>;

  // Collective, and only rank 0's arguments are used. `groups` records which ranks got each task.
  // If it is already filled, the same ranks get them again. With `barriers`, no more tasks are
  // assigned once a checkpoint is due.
  TaskRequester(Comm& comm, std::vector<Task> tasks, Describe describe, ReaderGroups& groups,
                CheckpointBarriers* barriers);
  ~TaskRequester();

  // Rank 0 gets nothing only after all others have been told that nothing is left.
  std::optional<Assignment> next(Observer& observer);
  // After that, on all ranks: the first shard that was held back for a barrier.
  std::optional<std::uint32_t> held_back() const { return held_back_; }

 private:
  class Scheduler;

  struct SchedulerReply {
    std::vector<Assignment> assignments;
    bool is_last = false;  // for this rank
    bool is_slow = false;  // then it must not hold two tasks
    std::optional<std::uint32_t> held_back = std::nullopt;

    template <class Archive>
    void serialize(Archive& archive, unsigned /*version*/) {
      archive& assignments& is_last& is_slow& held_back;
    }
  };

  void ask();
  void accept(SchedulerReply answer);

  Comm& comm_;
  std::shared_ptr<Scheduler> scheduler_;
  std::deque<Assignment> ready_;
  bool asks_ahead_ = true;
  bool has_asked_ = false;
  bool has_all_ = false;
  std::optional<std::uint32_t> held_back_;
};

struct Workload {
  std::vector<Task> tasks;  // on rank 0
  TaskRequester::Describe describe;
  std::uint64_t split_hash;  // a hash of the shards and of where the tasks start
};

// Collective. `run_assignments` must request tasks until none is left. If the observer has
// checkpoint barriers, it is called again after each, and tasks that an earlier run finished are
// left out.
void schedule_tasks(Comm& comm, Workload work, ReaderGroups& groups, Observer& observer,
                    FunctionRef<void(TaskRequester&)> run_assignments);

// Waits until `has_come` is true, and keeps the rounds of a shuffle going meanwhile.
void wait_for_message(Comm& comm, Observer& observer, FunctionRef<bool()> has_come);

}  // namespace rankfold::detail
