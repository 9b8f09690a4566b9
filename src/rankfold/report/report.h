#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "rankfold/comm/public/comm.h"
#include "rankfold/report/progress.h"
#include "rankfold/report/timeline.h"

namespace rankfold::detail {

// What one rank counted and found, or the sum over several. Checkpoints hold these fields.
struct Findings {
  std::map<std::string, std::uint64_t> counters;
  std::map<std::string, std::uint64_t> job_counters;  // the job's own, shown in the summary
  std::set<std::string> formats;
  std::set<std::string> notes;
  std::set<std::pair<std::uint64_t, std::string>> skipped;  // the first few, by place in the input

  void add(Findings more);

  template <class Archive>
  void serialize(Archive& archive, unsigned /*version*/) {
    archive& counters& job_counters& formats& notes& skipped;
  }
};

// With what the run cost.
struct Metrics : Findings {
  std::map<std::string, double> seconds;
  struct OperatorFigures {
    std::string text;
    std::uint64_t rows = 0;
    double seconds = 0;

    template <class Archive>
    void serialize(Archive& archive, unsigned /*version*/) {
      archive& text& rows& seconds;
    }
  };
  std::vector<OperatorFigures> operators;  // of the plans that have run
  std::uint64_t peak_rss_bytes = 0;
  std::string host;
  double seconds_waited = 0;

  template <class Archive>
  void serialize(Archive& archive, unsigned version) {
    Findings::serialize(archive, version);
    archive& seconds& operators& peak_rss_bytes& host& seconds_waited;
  }
};

// Adds to each name's count.
template <class Counts>
void add_counts(Counts& total, const Counts& more) {
  for (const auto& [name, count] : more) total[name] += count;
}

struct InputNote {
  std::vector<std::string> names;  // as given
  std::uint64_t files;
  std::uint64_t bytes;
};

class Report : Immovable {
 public:
  static constexpr std::size_t most_shown = 5;  // of skipped records, and of notes of one kind

  Report(Comm& comm, std::string job, bool quiet);
  ~Report();

  static void check_counters(std::size_t different);  // throws past the limit

  // The references stay valid, so a loop can look a counter up once.
  std::uint64_t& counter(const std::string& name) { return own_.counters[name]; }
  std::uint64_t& job_counter(const std::string& name);
  double& seconds(const std::string& phase) { return own_.seconds[phase]; }
  Progress& progress() { return progress_; }
  Timeline& timeline() { return timeline_; }

  // For the summary. The same text from several ranks is shown once.
  void note(std::string text);
  void set_measure(const std::string& name, double value) { measures_[name] = value; }  // on rank 0
  void set_details(std::string lines) { details_ = std::move(lines); }  // below it, on rank 0
  void used_format(const std::string& name) { own_.formats.insert(name); }
  void used_input(InputNote input) { inputs_.push_back(std::move(input)); }  // on rank 0
  void set_command_line(const std::vector<std::string>& words);
  void skipped(std::uint64_t place, FunctionRef<std::string()> describe);

  Metrics& own() { return own_; }
  std::uint64_t inputs_opened = 0;
  std::set<std::uint64_t> inputs_read;  // by number; a second pass adds nothing to the figures

  // Collective. Afterwards, rank 0 can call those below.
  void gather();
  std::vector<std::string>& skipped_records() { return shown_; }  // the first few, in input order
  Timeline& final_timeline() { return final_timeline_; }          // on all ranks
  const Metrics& total() const { return total_; }
  const std::vector<Metrics>& per_rank() const { return per_rank_; }
  std::string json() const;
  void print_summary();

 private:
  Comm& comm_;
  std::string job_;
  std::string details_;
  std::map<std::string, double> measures_;
  Progress progress_;
  Clock::time_point start_ = Clock::now();
  Timeline timeline_{start_};
  Timeline final_timeline_{start_};
  std::vector<std::string> command_line_;
  std::vector<InputNote> inputs_;
  Metrics own_;
  Metrics total_;
  std::vector<std::string> shown_;
  std::vector<Metrics> per_rank_;
};

// Adds its lifetime to a phase's seconds, and names the phase in the progress. Phases may nest.
class Phase : Immovable {
 public:
  Phase(Report& report, const std::string& name)
      : report_(report), seconds_(report.seconds(name)), outer_(report.timeline().phase()) {
    report.progress().set_activity(name);
    report.timeline().enter(name);
  }
  ~Phase() {
    seconds_ += seconds_since(start_);
    report_.timeline().enter(outer_);
    report_.progress().set_activity(std::move(outer_));
  }

 private:
  Report& report_;
  double& seconds_;
  std::string outer_;
  Clock::time_point start_ = Clock::now();
};

}  // namespace rankfold::detail
