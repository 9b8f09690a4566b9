// Dynamic load balancing by self-scheduling: a rank that is free requests a task from rank 0. No
// rank is set aside for that, since rank 0 replies whenever it polls. To hide that delay, ranks
// request their next task early.

#include "rankfold/input/scheduler.h"

#include <algorithm>
#include <numeric>

#include "rankfold/base/public/sizes.h"

namespace rankfold::detail {

// It outlives a failed pass, since a rank that reads on may still be waiting for an answer.
class TaskRequester::Scheduler final : public Service {
 public:
  Scheduler(Comm& comm, std::vector<Task> tasks, Describe describe, ReaderGroups& groups,
            CheckpointBarriers* barriers)
      : agreement_(comm.agreement()),
        messages_(comm.agreement().messages()),
        tasks_(std::move(tasks)),
        describe_(std::move(describe)),
        groups_(groups),
        barriers_(barriers),
        left_(tasks_.size()),
        unfinished_(comm.ranks()),
        least_allowed_(comm.ranks()),
        taken_(comm.ranks()) {
    for (const Task& task : tasks_) cost_left_ += task.cost;
    if (barriers != nullptr || std::ranges::any_of(tasks_, [](const Task& task) {
          return task.readers > 1 || task.is_pipe;
        }))
      return;
    for (std::size_t task = 0; task < tasks_.size(); ++task) {
      if (!tasks_[task].is_short) long_tasks_.push_back(task);
    }
    std::ranges::stable_sort(long_tasks_, std::greater{},
                             [&](std::size_t task) { return tasks_[task].cost; });
  }

  std::vector<SchedulerReply> open() {
    std::vector<SchedulerReply> first(unfinished_);
    const auto give = [&](int rank, std::vector<Assignment> assignments) {
      std::ranges::move(assignments,
                        std::back_inserter(first[static_cast<std::size_t>(rank)].assignments));
    };
    if (groups_.size() == tasks_.size() &&
        std::ranges::none_of(groups_, &std::vector<int>::empty)) {
      for (std::size_t task = 0; task < tasks_.size(); ++task) {
        const Assignment assignment = hand_out(task, groups_[task]);
        for (const int rank : assignment.group) give(rank, {assignment});
      }
    } else {
      groups_.assign(tasks_.size(), {});
      waiting_.resize(first.size());
      std::iota(waiting_.begin(), waiting_.end(), 0);
      answer(give);
      waiting_.clear();
    }
    for (SchedulerReply& of_rank : first) {
      of_rank.is_last = left_ == 0;
      of_rank.held_back = held_back_;
    }
    unfinished_ = left_ == 0 ? 0 : first.size();
    return first;
  }

  bool serve() override {
    while (unfinished_ > 0) {
      const auto message = messages_.take(MessageTag::task_request);
      if (!message) break;
      waiting_.push_back(message->from);
    }
    answer([&](int rank, std::vector<Assignment> assignments) {
      const bool is_last = assignments.empty() || left_ == 0;
      if (is_last) --unfinished_;
      messages_.send(
          rank, MessageTag::task_assignment,
          encode_value(SchedulerReply{std::move(assignments), is_last, is_slow(rank), held_back_}));
    });
    return unfinished_ > 0;
  }

  bool is_needed() const { return unfinished_ > 0; }
  void close() { left_ = 0; }

 private:
  using Give = FunctionRef<void(int rank, std::vector<Assignment>)>;

  struct RankLoad {
    double cost = 0;
    std::size_t tasks = 0;
  };

  bool is_taken(std::size_t task) const { return !groups_[task].empty(); }

  double share_of(int rank) const {
    return taken_[static_cast<std::size_t>(rank)].cost / cost_taken_;
  }
  bool is_slow(int rank) const { return share_of(rank) * static_cast<double>(taken_.size()) < 0.7; }

  Assignment hand_out(std::size_t task, const std::vector<int>& group) {
    groups_[task] = group;
    --left_;
    cost_left_ -= tasks_[task].cost;
    cost_taken_ += tasks_[task].cost;
    for (const int rank : group) {
      const auto place = static_cast<std::size_t>(rank);
      least_allowed_[place] = task + 1;
      taken_[place].cost += tasks_[task].cost / static_cast<double>(group.size());
      ++taken_[place].tasks;
    }
    while (next_ < tasks_.size() && is_taken(next_)) ++next_;
    hold_back_if_due();
    return {tasks_[task], group, describe_(tasks_[task])};
  }

  void hold_back_if_due() {
    if (barriers_ == nullptr || left_ == 0 || next_ == 0) return;
    const std::uint64_t all_bytes = tasks_.back().bytes_before + tasks_.back().bytes + 1;
    const std::uint64_t bytes = tasks_[next_].bytes_before - tasks_.front().bytes_before;
    if (!barriers_->is_due(next_, static_cast<double>(bytes) / static_cast<double>(all_bytes)))
      return;
    held_back_ = tasks_[next_].first_shard;
    left_ = 0;
  }

  // The last tasks are small, and rank 0 may be slow to answer. So a rank whose speed is known
  // takes several, up to a third of its share of the rest.
  void add_short_tasks(int rank, std::vector<Assignment>& assignments) {
    if (taken_[static_cast<std::size_t>(rank)].tasks < 4 || !assignments.back().task.is_short)
      return;
    double room =
        std::min(cost_left_ * share_of(rank) / 3, double{16 * mib}) - assignments.back().task.cost;
    while (room > 0 && left_ > 0) {
      const std::size_t task = choose_for(rank);
      if (task == tasks_.size() || !tasks_[task].is_short) return;
      room -= tasks_[task].cost;
      assignments.push_back(hand_out(task, {rank}));
    }
  }

  // A long task must not start so late that it ends last. The rank that takes it early can take
  // none of those before it afterwards, so rank 0 never does.
  std::size_t choose_for(int rank) {
    std::size_t task = std::max(next_, least_allowed_[static_cast<std::size_t>(rank)]);
    while (task < tasks_.size() && is_taken(task)) ++task;
    while (!long_tasks_.empty() && is_taken(long_tasks_.front())) long_tasks_.pop_front();
    if (rank == 0 || long_tasks_.empty() || long_tasks_.front() <= task) return task;
    const double cost = tasks_[long_tasks_.front()].cost;
    const bool is_urgent = cost > 1.5 * tasks_[task].cost &&
                           cost * static_cast<double>(least_allowed_.size()) >= cost_left_;
    return is_urgent ? long_tasks_.front() : task;
  }

  void answer(Give give) {
    if (!waiting_.empty()) hold_back_if_due();
    while (!waiting_.empty()) {
      const std::size_t task = left_ == 0 ? tasks_.size() : choose_for(waiting_.front());
      // A rank that has failed would never join a reader group.
      if (task == tasks_.size() ||
          (agreement_.is_failing() && (tasks_[task].readers > 1 || tasks_[task].is_pipe))) {
        give(waiting_.front(), {});
        waiting_.pop_front();
        continue;
      }
      const auto leader = tasks_[task].is_pipe || tasks_[task].has_barriers
                              ? std::ranges::find(waiting_, 0)
                              : waiting_.begin();
      if (leader == waiting_.end() || waiting_.size() < tasks_[task].readers) return;
      std::iter_swap(leader, waiting_.begin());
      const std::vector<int> group(waiting_.begin(), waiting_.begin() + tasks_[task].readers);
      waiting_.erase(waiting_.begin(), waiting_.begin() + tasks_[task].readers);
      std::vector<Assignment> assignments{hand_out(task, group)};
      add_short_tasks(group.front(), assignments);
      for (const int rank : group) give(rank, assignments);
    }
  }

  const Agreement& agreement_;
  MessageQueue& messages_;
  std::vector<Task> tasks_;
  Describe describe_;
  ReaderGroups& groups_;
  CheckpointBarriers* barriers_;
  std::optional<std::uint32_t> held_back_;
  std::size_t left_;
  std::size_t unfinished_;  // ranks
  std::vector<std::size_t> least_allowed_;
  std::vector<RankLoad> taken_;
  double cost_left_ = 0;
  double cost_taken_ = 0;
  std::size_t next_ = 0;
  std::deque<std::size_t> long_tasks_;
  std::deque<int> waiting_;
};

TaskRequester::TaskRequester(Comm& comm, std::vector<Task> tasks, Describe describe,
                             ReaderGroups& groups, CheckpointBarriers* barriers)
    : comm_(comm) {
  if (comm.is_root())
    scheduler_ =
        std::make_shared<Scheduler>(comm, std::move(tasks), std::move(describe), groups, barriers);
  accept(comm.scatter(scheduler_ ? scheduler_->open() : std::vector<SchedulerReply>()));
  if (scheduler_ && !has_all_) comm.agreement().add_service(scheduler_);
}

TaskRequester::~TaskRequester() {
  if (scheduler_) scheduler_->close();
}

void TaskRequester::accept(SchedulerReply answer) {
  std::ranges::move(answer.assignments, std::back_inserter(ready_));
  has_all_ = answer.is_last;
  held_back_ = answer.held_back;
  asks_ahead_ = !answer.is_slow;
  has_asked_ = false;
}

void TaskRequester::ask() {
  if (has_all_ || has_asked_) return;
  comm_.agreement().messages().send(0, MessageTag::task_request);
  has_asked_ = true;
}

std::optional<Assignment> TaskRequester::next(Observer& observer) {
  if (ready_.empty() && !has_all_) {
    ask();
    std::optional<Message> message;
    wait_for_message(comm_, observer, [&] {
      return (message = comm_.agreement().messages().take(MessageTag::task_assignment)).has_value();
    });
    accept(decode_value<SchedulerReply>(message->bytes));
  }
  if (ready_.empty()) {
    comm_.agreement().now_reading(UINT32_MAX);
    if (scheduler_) wait_for_message(comm_, observer, [&] { return !scheduler_->is_needed(); });
    return std::nullopt;
  }
  Assignment assignment = std::move(ready_.front());
  ready_.pop_front();
  if (assignment.task.is_short && asks_ahead_ && !scheduler_) ask();
  return assignment;
}

void schedule_tasks(Comm& comm, Workload work, ReaderGroups& groups, Observer& observer,
                    FunctionRef<void(TaskRequester&)> run_assignments) {
  CheckpointBarriers* const barriers = observer.barriers;
  if (barriers == nullptr) {
    TaskRequester assignments(comm, std::move(work.tasks), work.describe, groups, nullptr);
    return run_assignments(assignments);
  }
  const std::uint64_t shards = comm.max(
      work.tasks.empty() ? 0
                         : std::uint64_t{work.tasks.back().first_shard} + work.tasks.back().shards);
  for (std::uint64_t done = barriers->start(work.split_hash);; barriers->take(done, "")) {
    std::erase_if(work.tasks, [&](const Task& task) { return task.first_shard < done; });
    ReaderGroups assignees;
    TaskRequester assignments(comm, work.tasks, work.describe, assignees, barriers);
    run_assignments(assignments);
    if (!assignments.held_back()) break;
    done = *assignments.held_back();
  }
  barriers->end(shards);
}

void wait_for_message(Comm& comm, Observer& observer, FunctionRef<bool()> has_come) {
  comm.agreement().wait_until([&] {
    if (has_come()) return true;
    observer.consumed(4 * kib);
    return false;
  });
}

}  // namespace rankfold::detail
