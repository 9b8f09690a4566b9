#include "rankfold/streaming/public/streaming.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include "rankfold/streaming/locate.h"
#include "rankfold/streaming/map_input.h"
#include "rankfold/streaming/pair_format.h"

namespace rankfold::streaming {
namespace {

constexpr const char* help =
    R"(Run a Hadoop Streaming job: put `rankfold streaming -n N` for `hadoop jar hadoop-streaming.jar`.

Hadoop's options:
  -input PATHS           Files, directories or globs, separated by commas; repeatable
  -output DIR            Receives part-00000 onward and _SUCCESS
  -mapper COMMAND        Run without a shell. Default: the identity
  -combiner COMMAND      Run once for each map task and partition
  -reducer COMMAND       Or aggregate, or NONE. Default: the identity
  -numReduceTasks N      Any number on any ranks; 0 for no sort and no reducer (1)
  -file FILE             Ship a file to each task's working directory; also -files A,B#NAME
  -archives A.tgz#DIR    Ship and unpack
  -cmdenv NAME=VALUE     Set a variable for the commands
  -D NAME=VALUE          Set a property; also -jobconf, and -conf FILE
  -inputformat CLASS     TextInputFormat, KeyValueTextInputFormat, NLineInputFormat or
                         SequenceFileAsTextInputFormat
  -partitioner CLASS     HashPartitioner or KeyFieldBasedPartitioner
  -lazyOutput            No empty parts

Rankfold's options:
  -n N|all               Start so many ranks on this machine, or one for each core
  --memory SIZE          Budget for each rank, without its children
  --scratch DIR          For spills and the tasks' directories
  --encoding NAME        The inputs' encoding
  --report FILE          Write the run's figures as JSON
  --overwrite            Replace an earlier output, once the new one is whole
  -q, --quiet            No progress, summary or children's messages
)";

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
    file_.sync();
    site_.engine.report.counter("lines_written") += count_;
  }

 private:
  void flush() {
    if (!compressor_) {
      const Codec codec = site_.spec.output_codec;
      file_ = File::open(output_.staged_path() + "/" + part_name(number_, codec),
                         O_WRONLY | O_CREAT | O_EXCL, output_.name());
      compressor_ =
          Compressor::create(codec, [this](std::string_view bytes) { file_.write(bytes); });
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
  File file_;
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
  Record record_;
  bool more_;
};

void map_into(Sorter& arrived, Site& site, MapInput& input) {
  Engine& engine = site.engine;
  const Phase phase(engine.report, "map");
  const auto ranks = static_cast<std::uint32_t>(engine.comm.size());
  PairFormat format(site.spec, input.tasks());
  Shuffle shuffle(engine, [&](std::string_view records) { arrived.add_all(records); });
  Sorter uncombined(engine, engine.pool.capacity() / 4);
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

void declare(Options& options, Arguments& arguments) {
  const auto apply = [&arguments](Settings& settings) {
    if (arguments.inputs.empty() || arguments.output.empty())
      throw UsageError("streaming needs -input and -output; see `rankfold streaming --help`");
    settings.inputs = arguments.inputs;
    settings.output.path = arguments.output + (arguments.output.ends_with('/') ? "" : "/");
    settings.output.create_parents = true;
  };
  options.syntax = {
      [&arguments](const std::vector<std::string>& words) { return arguments.take(words); }, apply,
      help};
}

void run(Job& job, const Arguments& arguments) {
  Engine& engine = job.engine();
  Spec spec(arguments);
  Input& files =
      job.input(arguments.inputs, [&](std::uint64_t bytes) { return spec.split_bytes(bytes); });
  Workspace workspace(job.scratch().directory(), arguments.shipped);
  Variables variables = arguments.command_environment;
  variables.merge(child_environment());
  locate(spec.mapper, workspace.shipped_directory(), variables);
  locate(spec.reducer, workspace.shipped_directory(), variables);
  if (spec.combiner) locate(*spec.combiner, workspace.shipped_directory(), variables);

  Site site{engine,
            spec,
            workspace,
            spec.arguments.properties,
            job.settings().quiet,
            job.comm().node().cores};
  site.properties.set("mapreduce.job.id", "job_local0_0001");
  site.properties.set("mapreduce.input.fileinputformat.inputdir",
                      fmt::format("{}", fmt::join(arguments.inputs, ",")));
  site.properties.set("mapreduce.output.fileoutputformat.outputdir", "file:" + job.output().path());
  site.properties.set("mapreduce.task.output.dir", "file:" + job.output().stage());
  MapInput input(site, files);
  if (spec.reducers == 0) {
    const Phase phase(engine.report, "map");
    Listener nobody;
    input.run(nobody, [&](Task&, std::uint64_t number, auto feed) {
      PartFile part(site, job.output(), number);
      feed(part);
      part.finish();
    });
  } else {
    Sorter arrived(engine, engine.pool.capacity() / 5 * 2);
    map_into(arrived, site, input);
    reduce_from(arrived, site, input.tasks(), job.output());
  }
  if (!site.status.empty()) job.note("status: " + site.status);
}

}  // namespace rankfold::streaming
