#include "rankfold/streaming/public/streaming.h"

#include "rankfold/job/public/job.h"
#include "rankfold/streaming/config/spec.h"
#include "rankfold/streaming/tasks/run_tasks.h"
#include "rankfold/streaming/tasks/saved_tasks.h"

namespace rankfold {

using namespace detail;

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
  -inputformat CLASS     TextInputFormat, KeyValueTextInputFormat, NLineInputFormat,
                         CombineTextInputFormat, SequenceFileInputFormat,
                         SequenceFileAsTextInputFormat or AutoInputFormat
  -inputreader READER    StreamXmlRecordReader,begin=MARK,end=MARK
  -outputformat CLASS    TextOutputFormat or NullOutputFormat
  -partitioner CLASS     HashPartitioner or KeyFieldBasedPartitioner
  -lazyOutput            No empty parts
  --hdfs                 Take paths as Hadoop does, in $RANKFOLD_HDFS, and print its counters
)";

}  // namespace

Command streaming_command() {
  constexpr About about{"streaming", "Run a Hadoop Streaming job",
                        "-input books/ -output counts -files map.py,sum.py -mapper map.py "
                        "-reducer sum.py -numReduceTasks 4"};
  const auto arguments = std::make_shared<streaming::Arguments>();
  const auto take = [arguments](const std::vector<std::string>& words,
                                const std::vector<Option>& shared) {
    return arguments->take(words, shared);
  };
  const auto apply = [arguments](Settings& settings) {
    if (arguments->inputs.empty() || arguments->output.empty())
      throw UsageError("streaming needs -input and -output; see `rankfold streaming --help`");
    settings.inputs = arguments->inputs;
    settings.output.path = streaming::stored_name(arguments->output, arguments->usual_side) / "";
    const streaming::Spec spec(*arguments);
    settings.output.codec = spec.output_codec;
    settings.output.marks_success = spec.marks_success;
    settings.output.create_parents = true;
    streaming::describe_for_checkpoints(*arguments, settings.parameters);
  };
  const CustomSyntax syntax{take, apply, help, {"--output", "--compress", "--skip-bad"}};
  const auto declare = [syntax](Options& options) {
    options.syntax = syntax;
    options.resumable = true;
  };
  return {about, declare, [arguments](Job& job) { streaming::run_tasks(job.state(), *arguments); }};
}

}  // namespace rankfold
