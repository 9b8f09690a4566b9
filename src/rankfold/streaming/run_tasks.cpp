#include "rankfold/streaming/run_tasks.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "rankfold/base/public/sizes.h"
#include "rankfold/comm/node.h"
#include "rankfold/engine/shuffle.h"
#include "rankfold/engine/sorter.h"
#include "rankfold/memory/shares.h"
#include "rankfold/streaming/locate.h"
#include "rankfold/streaming/map_input.h"
#include "rankfold/streaming/pair_format.h"

namespace rankfold::detail::streaming {
namespace {

class PartFile final : public PairSink {
 public:
  PartFile(Site& site, Output& output, std::uint64_t number)
      : site_(site), output_(output), number_(number) {}

  void add(std::string_view key, std::string_view value) override {
    for (const std::string_view part : {key, std::string_view(site_.spec.output_separator), value})
      lines_.append(part);
    lines_.push_back('\n');
    ++count_;
    if (lines_.size() >= 256 * kib) flush();
  }

  void finish() override {
    if (count_ == 0 && site_.spec.arguments.lazy_output) return;
    flush();
    compressor_->finish();
    file_->finish();
    site_.engine.report.counter("lines_written") += count_;
  }

 private:
  void flush() {
    if (!compressor_) {
      file_ = output_.open(number_, Draft::Writers::one);
      compressor_ = Compressor::create(output_.codec(), [this](std::string_view bytes) {
        file_->write_at(written_, bytes);
        written_ += bytes.size();
      });
    }
    compressor_->write(lines_.view());
    lines_.clear();
    site_.engine.comm.poll();
  }

  Site& site_;
  Output& output_;
  std::uint64_t number_;
  std::uint64_t count_ = 0;
  Bytes lines_;
  std::unique_ptr<RangeWriter> file_;
  std::uint64_t written_ = 0;
  std::unique_ptr<Compressor> compressor_;
};

template <class Add>
class SinkOf final : public PairSink {
 public:
  explicit SinkOf(Add function) : add_(std::move(function)) {}
  void add(std::string_view key, std::string_view value) override { add_(key, value); }

 private:
  Add add_;
};

// Hands out sorted pairs a partition at a time.
class SortedPairs {
 public:
  SortedPairs(Sorter& sorter, PairFormat format)
      : sorter_(sorter), format_(std::move(format)), more_(sorter.next(record_)) {}

  std::optional<std::uint32_t> partition() const {
    return more_ ? std::optional(format_.partition_of(record_)) : std::nullopt;
  }

  void run(std::uint32_t wanted, Task& task, const Program& program, PairSink& out) {
    const auto step = Step::start(task, program, out);
    for (; more_ && format_.partition_of(record_) == wanted; more_ = sorter_.next(record_)) {
      const auto pair = format_.pair_of(record_);
      step->add(pair.key, pair.value);
    }
    step->finish();
  }

 private:
  Sorter& sorter_;
  PairFormat format_;
  EncodedPair record_;
  bool more_;
};

void map_into(Sorter& arrived, Site& site, MapInput& input) {
  Engine& engine = site.engine;
  const Phase phase(engine.report, "map");
  const auto ranks = static_cast<std::uint32_t>(engine.comm.size());
  PairFormat format(site.spec, input.tasks());
  Shuffle shuffle(engine, [&](std::string_view records) { arrived.add_all(records); });
  Sorter uncombined(engine, engine.pool.share(shares::streaming_combiner));
  Bytes encoded;
  std::uint64_t& emitted = engine.report.counter("pairs_emitted");
  input.run(shuffle, [&](Task& task, std::uint64_t number, auto feed) {
    const auto send = [&](std::uint32_t partition, PairFormat::Pair pair) {
      shuffle.add(partition % ranks,
                  [&](Bytes& out) { format.append(out, partition, number, pair); });
    };
    SinkOf mapped([&](std::string_view key, std::string_view value) {
      ++emitted;
      if (!site.spec.combiner) return send(format.partition_for(key), {key, value});
      encoded.clear();
      format.append(encoded, format.partition_for(key), number, {key, value});
      uncombined.add_all(encoded.view());
    });
    feed(mapped);
    for (SortedPairs pairs(uncombined, {site.spec, input.tasks()});
         const auto partition = pairs.partition();) {
      SinkOf combined([&](std::string_view key, std::string_view value) {
        send(*partition, {key, value});
      });
      pairs.run(*partition, task, *site.spec.combiner, combined);
    }
  });
  shuffle.finish();
}

void reduce_from(Sorter& arrived, Site& site, std::uint64_t map_tasks, Output& output) {
  Comm& comm = site.engine.comm;
  const Phase phase(site.engine.report, "reduce");
  Listener nobody;
  SinkOf discarded([](std::string_view, std::string_view) {});
  SortedPairs pairs(arrived, {site.spec, map_tasks});
  for (auto partition = static_cast<std::uint32_t>(comm.rank()); partition < site.spec.reducers;
       partition += static_cast<std::uint32_t>(comm.size())) {
    Task task(site, false, partition, nobody);
    PartFile part(site, output, partition);
    // As in Hadoop, a reducer without input runs, but what it prints is dropped.
    pairs.run(partition, task, site.spec.reducer,
              pairs.partition() == partition ? static_cast<PairSink&>(part) : discarded);
    part.finish();
  }
  if (site.spec.reducers >= comm.ranks()) return;
  site.engine.report.note(
      fmt::format("{} of {} ranks were idle while reducing; raise -numReduceTasks",
                  comm.ranks() - site.spec.reducers, comm.size()));
}

}  // namespace

void run_tasks(JobState& job, const Arguments& arguments) {
  Engine& engine = job.engine();
  Output& output = job.outputs.front();
  Spec spec(arguments);
  Input& files = job.open_input(arguments.inputs,
                                [&](std::uint64_t bytes) { return spec.split_bytes(bytes); });
  Workspace workspace(job.scratch.directory(), arguments.shipped);
  Variables variables = arguments.command_environment;
  variables.merge(child_environment());
  locate(spec.mapper, workspace.shipped_directory(), variables);
  locate(spec.reducer, workspace.shipped_directory(), variables);
  if (spec.combiner) locate(*spec.combiner, workspace.shipped_directory(), variables);

  Site site{engine,
            spec,
            workspace,
            spec.arguments.properties,
            job.settings.quiet,
            node_of(engine.comm).cores};
  site.properties.set("mapreduce.job.id", "job_local0_0001");
  site.properties.set("mapreduce.input.fileinputformat.inputdir",
                      fmt::format("{}", fmt::join(arguments.inputs, ",")));
  site.properties.set("mapreduce.output.fileoutputformat.outputdir", "file:" + output.place());
  output.start();
  site.properties.set("mapreduce.task.output.dir", "file:" + output.local_path());
  MapInput input(site, files);
  if (spec.reducers == 0) {
    const Phase phase(engine.report, "map");
    Listener nobody;
    input.run(nobody, [&](Task&, std::uint64_t number, auto feed) {
      PartFile part(site, output, number);
      feed(part);
      part.finish();
    });
  } else {
    Sorter arrived(engine, engine.pool.share(shares::streaming_sorter));
    map_into(arrived, site, input);
    reduce_from(arrived, site, input.tasks(), output);
  }
  output.set_written({.is_final = true});
  if (!site.status.empty()) job.report.note("status: " + site.status);
}

}  // namespace rankfold::detail::streaming
