#pragma once

#include <deque>
#include <memory>
#include <string>
#include <vector>

#include "rankfold/dataset/public/dataset.h"
#include "rankfold/dataset/public/terms.h"
#include "rankfold/job/public/format_options.h"
#include "rankfold/job/public/settings.h"

namespace rankfold {

// One run of a job. The same code runs on every rank, and every rank must call the collective
// functions, here and on sources and datasets, in the same order.
class Job : Immovable {
 public:
  Job(Comm& comm, Settings settings);  // collective

  const Settings& settings() const { return settings_; }
  Comm& comm() { return engine_.comm; }
  Engine& engine() { return engine_; }
  const Scratch& scratch() const { return scratch_; }

  // Collective. The command line's inputs, or others.
  Input& input();
  Input& input(const std::vector<std::string>& paths, ShardRule shard_bytes = nullptr);

  // Files that the job itself keeps, which a directory or glob opened later does not include.
  void keep_out_of_inputs(IsOwnFile is_own) { own_files_.push_back(std::move(is_own)); }

  // Sources, all collective.
  // Blocks of text that are cut at white space.
  Source<std::string_view> text(const TextFormat& format = {});
  // Documents' ids and texts. A coarser `grain` lets plain text come in blocks instead of lines.
  Source<TextRecord> records(const TextFormat& format = {}, Grain grain = Grain::record);
  // Lines, without their ends.
  Source<std::string_view> lines() { return lines(input()); }
  Source<std::string_view> lines(Input& input);
  // The given fields of a table. Unless `keep_empty`, rows with an empty one are counted and
  // skipped.
  Source<Row> rows(const TableFormat& format, std::vector<Field> fields, bool keep_empty = false) {
    return rows(input(), format, std::move(fields), keep_empty);
  }
  Source<Row> rows(Input& input, const TableFormat& format, std::vector<Field> fields,
                   bool keep_empty = false);

  Terms terms(const Analysis& analysis);  // collective, since it may read stop words

  // Collective. Makes rank 0's text the whole result.
  void write(std::string_view text) { TextWriter(engine_, output(), text).finish(); }

  // Outputs get their names when the whole job has succeeded.
  Output& output() { return outputs_.front(); }
  // Collective. Add outputs before opening an input, so that none can replace it.
  Output& add_output(const std::string& path);
  // A file in output(), for a job that sets Options::output_files.
  Output& output_file(const std::string& name) { return outputs_.emplace_back(output(), name); }

  // This rank's part of a count that the summary and the report show. The reference stays valid.
  std::uint64_t& counter(const std::string& name) { return report_.job_counter(name); }
  std::uint64_t total(const std::string& name) { return comm().sum(counter(name)); }  // collective
  void note(std::string text) { report_.note(std::move(text)); }  // for the summary

  // Collective. Runs `body`, then publishes the outputs and gives the report and the summary.
  void run(FunctionRef<void(Job&)> body);

 private:
  Output& open_output(OutputOptions options);
  void write_report();

  Settings settings_;
  Report report_;
  Scratch scratch_;
  Engine engine_;
  std::deque<Output> outputs_;
  Output* report_output_ = nullptr;
  std::vector<IsOwnFile> own_files_;
  std::deque<Input> inputs_;
  Input* main_input_ = nullptr;
};

// Collective. Runs a job on any communicator. If it fails on one rank, all throw the same Error.
void run_job(Comm& comm, const Settings& settings, FunctionRef<void(Job&)> body);

}  // namespace rankfold
