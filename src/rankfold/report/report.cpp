// Gathers the ranks' counters and times, for the summary line and the JSON report.

#include "rankfold/report/report.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <sys/utsname.h>

#include <fstream>
#include <nlohmann/json.hpp>

#include "rankfold/base/public/sizes.h"
#include "rankfold/base/public/strings.h"
#include "rankfold/comm/agreement.h"

namespace rankfold::detail {
namespace {

constexpr std::size_t most_notes = 12;
constexpr std::size_t most_counters = 10'000;  // Hadoop allows 120
constexpr std::size_t longest_counter_name = 500;

// getrusage() would also count what the launcher held before it started this program.
std::uint64_t peak_rss_bytes() {
  std::ifstream status("/proc/self/status");
  std::uint64_t kibibytes = 0;
  for (std::string word; status >> word;) {
    if (word == "VmHWM:") status >> kibibytes;
  }
  return kibibytes * kib;
}

std::string host_name() {
  utsname system{};
  uname(&system);
  return system.nodename;
}

// As in -D fs.s3a.secret.key=... and -cmdenv 'A=1 TOKEN=...'.
std::string without_secret(const std::string& word) {
  const std::string lower = ascii_lower(word);
  for (const char* sign : {"secret", "passw", "token=", "credential", "access.key", "access_key",
                           "accesskey", "api_key", "api.key", "apikey"}) {
    const std::size_t equals = lower.find('=', lower.find(sign));
    if (equals != npos) return word.substr(0, equals + 1) + "(hidden)";
  }
  return word;
}

template <class Set>
void keep_first(Set& set, std::size_t count) {
  while (set.size() > count) set.erase(std::prev(set.end()));
}

}  // namespace

void Findings::add(Findings more) {
  add_counts(counters, more.counters);
  add_counts(job_counters, more.job_counters);
  Report::check_counters(job_counters.size());
  formats.merge(more.formats);
  notes.merge(more.notes);
  skipped.merge(more.skipped);
  keep_first(notes, most_notes);
  keep_first(skipped, Report::most_shown);
}

Report::Report(Comm& comm, std::string job, bool quiet)
    : comm_(comm), job_(std::move(job)), progress_(job_, comm.is_root(), quiet) {
  for (const char* name : {"bytes_read", "records_read", "bad_records", "pairs_emitted",
                           "pairs_shuffled", "bytes_shuffled", "bytes_sent", "bytes_spilled",
                           "lines_written", "bytes_unpacked", "bytes_resumed"}) {
    counter(name) = 0;
  }
  comm.agreement().heartbeat = [this] { progress_.refresh(); };
  comm.agreement().has_waited = [this](Clock::time_point since) { timeline_.has_waited(since); };
}

Report::~Report() {
  comm_.agreement().heartbeat = [] {};
  comm_.agreement().has_waited = [](Clock::time_point) {};
}

void Report::set_command_line(const std::vector<std::string>& words) {
  std::ranges::transform(words, std::back_inserter(command_line_), without_secret);
}

void Report::check_counters(std::size_t different) {
  if (different > most_counters)
    throw Error("the job has more different counters than the limit of " +
                show_count(most_counters));
}

std::uint64_t& Report::job_counter(const std::string& name) {
  if (name.size() > longest_counter_name) {
    throw Error(fmt::format("the name of the counter {} is longer than the limit of {} bytes",
                            excerpt(name), longest_counter_name));
  }
  std::uint64_t& count = own_.job_counters[name];
  check_counters(own_.job_counters.size());
  return count;
}

void Report::note(std::string text) {
  own_.notes.insert(std::move(text));
  keep_first(own_.notes, most_notes);
}

void Report::skipped(std::uint64_t place, FunctionRef<std::string()> describe) {
  const std::uint64_t count = ++counter("bad_records");
  if (count <= most_shown) own_.skipped.emplace((place + 1) * most_shown + count - 1, describe());
}

void Report::gather() {
  final_timeline_ = timeline_;
  seconds("total") = seconds_since(start_);
  own_.peak_rss_bytes = peak_rss_bytes();
  own_.host = host_name();
  own_.seconds_waited = timeline_.seconds_waited();
  per_rank_ = comm_.gather(own_);
  for (const Metrics& rank : per_rank_) {
    total_.add(rank);
    total_.operators.resize(std::max(total_.operators.size(), rank.operators.size()));
    for (auto all = total_.operators.begin(); const auto& own : rank.operators) {
      *all = {all->text.empty() ? own.text : all->text, all->rows + own.rows,
              std::max(all->seconds, own.seconds)};
      ++all;
    }
    for (const auto& [name, time] : rank.seconds) {
      total_.seconds[name] = std::max(total_.seconds[name], time);
    }
  }
  for (const auto& skipped : total_.skipped) shown_.push_back(skipped.second);
}

std::string Report::json() const {
  nlohmann::json counters = total_.counters;  // an ordered one searches all its keys for each
  for (const auto& [name, count] : total_.job_counters)
    counters.emplace(name, static_cast<std::int64_t>(count));
  for (const auto& [name, value] : measures_) counters[name] = value;
  nlohmann::ordered_json report{
      {"job", job_},          {"ranks", comm_.size()},     {"seconds", total_.seconds},
      {"counters", counters}, {"formats", total_.formats}, {"notes", total_.notes}};
  report["version"] = RANKFOLD_VERSION;
  report["command_line"] = command_line_;
  report["inputs"] = nlohmann::ordered_json::array();
  for (const InputNote& input : inputs_)
    report["inputs"].push_back(
        {{"names", input.names}, {"files", input.files}, {"bytes", input.bytes}});
  for (const auto& [text, rows, time] : total_.operators)
    report["operators"].push_back({{"operator", text}, {"rows", rows}, {"seconds", time}});
  std::map<std::string, int> ranks_by_host;
  for (const Metrics& rank : per_rank_) ++ranks_by_host[rank.host];
  report["hosts"] = ranks_by_host;
  for (const Metrics& rank : per_rank_) {
    nlohmann::ordered_json entry{{"host", rank.host},
                                 {"peak_rss_bytes", rank.peak_rss_bytes},
                                 {"seconds_waiting", rank.seconds_waited}};
    for (const char* name : {"bytes_read", "bytes_sent", "bytes_spilled", "bytes_sorted",
                             "bytes_joined", "vertices", "edges"}) {
      if (rank.counters.contains(name)) entry[name] = rank.counters.at(name);
    }
    report["per_rank"].push_back(std::move(entry));
  }
  return report.dump(2, ' ', false, nlohmann::json::error_handler_t::replace) + "\n";
}

void Report::print_summary() {
  auto& counters = total_.counters;
  for (const std::string& record : shown_) progress_.say("skipped " + record);
  const std::uint64_t bytes = counters["bytes_read"] + counters["bytes_resumed"];
  std::string line =
      fmt::format("read {} ({}", show_count(counters["records_read"], "record"), show_size(bytes));
  if (!total_.formats.empty()) line += fmt::format(" as {}", fmt::join(total_.formats, ", "));
  if (counters["bytes_unpacked"] > bytes)
    line += ", " + show_size(counters["bytes_unpacked"]) + " decompressed";
  if (counters["bytes_resumed"] > 0)
    line += ", " + show_size(counters["bytes_resumed"]) + " of it by earlier runs";
  line += ")";
  if (counters["lines_written"] > 0) {
    line += ", wrote " + show_count(counters["lines_written"], "line");
  }
  if (const auto other = counters.find("other_lines_written"); other != counters.end())
    line += ", " + show_count(other->second, "line") + " to other outputs";
  line +=
      fmt::format(" in {:.2f} s on {}", total_.seconds["total"], show_count(comm_.ranks(), "rank"));
  if (counters["bytes_spilled"] > 0) line += "; spilled " + show_size(counters["bytes_spilled"]);
  if (counters["bad_records"] > 0) {
    line += "; skipped " + show_count(counters["bad_records"], "bad record");
  }
  for (const std::string& note : total_.notes) line += "; " + note;
  for (const auto& [name, count] : total_.job_counters) {
    if (count > 0) line += fmt::format("; {}: {}", name, static_cast<std::int64_t>(count));
  }
  progress_.say(line);
  if (!details_.empty()) progress_.say(details_);
}

}  // namespace rankfold::detail
