#include "rankfold/checkpoint/effects.h"

#include <algorithm>
#include <span>

#include "rankfold/checkpoint/checkpointed_variable.h"

namespace rankfold::detail {
namespace {

using Counts = std::map<std::string, std::uint64_t>;

Counts growth(const Counts& before, Counts now) {
  std::erase_if(now, [&](const auto& entry) {
    const auto earlier = before.find(entry.first);
    return earlier != before.end() && earlier->second == entry.second;
  });
  for (auto& [name, count] : now) count -= before.contains(name) ? before.at(name) : 0;
  return now;
}

template <class Set>
Set added(const Set& before, const Set& now) {
  Set more;
  std::ranges::set_difference(now, before, std::inserter(more, more.end()));
  return more;
}

}  // namespace

EffectsRecorder::EffectsRecorder(Engine& engine, std::size_t first_variable)
    : engine_(engine), first_variable_(first_variable), before_(engine.report.own()) {}

Effects EffectsRecorder::gather() const {
  const Metrics& now = engine_.report.own();
  Effects own{{growth(before_.counters, now.counters),
               growth(before_.job_counters, now.job_counters), added(before_.formats, now.formats),
               added(before_.notes, now.notes), added(before_.skipped, now.skipped)},
              engine_.report.inputs_read,
              {}};
  own.counters["bytes_read"] += own.counters["bytes_resumed"];
  own.counters.erase("bytes_resumed");
  const auto variables = std::span(engine_.variables).subspan(first_variable_);
  for (const CheckpointedVariable* variable : variables)
    own.variables.push_back(variable->encode());
  std::vector<Effects> all = engine_.comm.gather(own);
  for (const Effects& more : std::span(all).subspan(all.empty() ? 0 : 1)) {
    own.add(more);
    if (more.variables.size() != variables.size())
      throw Error("the ranks have different accumulators");
    for (std::size_t i = 0; i < variables.size(); ++i)
      own.variables[i] = variables[i]->merge(own.variables[i], more.variables[i]);
  }
  return own;
}

void EffectsRecorder::repeat(const Effects& effects) const {
  Report& report = engine_.report;
  const bool is_root = engine_.comm.is_root();
  const auto variables = std::span(engine_.variables).subspan(first_variable_);
  if (variables.size() != effects.variables.size())
    throw Error("the job has other accumulators than when it saved its checkpoint");
  for (std::size_t i = 0; i < variables.size(); ++i)
    variables[i]->restore(is_root ? std::optional<std::string_view>(effects.variables[i])
                                  : std::nullopt);
  report.inputs_read.insert(effects.inputs_read.begin(), effects.inputs_read.end());
  if (!is_root) return;
  for (const auto& [name, count] : effects.counters)
    report.counter(name == "bytes_read" ? "bytes_resumed" : name) += count;
  for (const auto& [name, count] : effects.job_counters) report.job_counter(name) += count;
  for (const std::string& format : effects.formats) report.used_format(format);
  for (const std::string& note : effects.notes) report.note(note);
  // They come before any that this run can find.
  for (std::uint64_t place = 0; const auto& skipped : effects.skipped)
    report.own().skipped.emplace(place++, skipped.second);
}

}  // namespace rankfold::detail
