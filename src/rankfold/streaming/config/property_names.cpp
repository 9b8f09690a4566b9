// Tables of Hadoop's deprecated property names, and of the properties that are refused.

#include "rankfold/streaming/config/property_names.h"

#include <fmt/format.h>

#include "rankfold/base/public/error.h"
#include "rankfold/base/public/strings.h"

namespace rankfold::detail::streaming {
namespace {

// Old names, and new ones without their prefix "mapreduce.".
constexpr std::pair<std::string_view, std::string_view> renamed[] = {
    {"mapred.reduce.tasks", "job.reduces"},
    {"mapred.map.tasks", "job.maps"},
    {"mapred.job.name", "job.name"},
    {"mapred.job.id", "job.id"},
    {"mapred.job.queue.name", "job.queuename"},
    {"job.local.dir", "job.local.dir"},
    {"mapred.task.timeout", "task.timeout"},
    {"mapred.textoutputformat.separator", "output.textoutputformat.separator"},
    {"map.output.key.field.separator", "map.output.key.field.separator"},
    {"mapred.text.key.partitioner.options", "partition.keypartitioner.options"},
    {"mapred.text.key.comparator.options", "partition.keycomparator.options"},
    {"mapred.output.key.comparator.class", "job.output.key.comparator.class"},
    {"mapred.output.value.groupfn.class", "job.output.group.comparator.class"},
    {"mapred.output.compress", "output.fileoutputformat.compress"},
    {"mapred.output.compression.codec", "output.fileoutputformat.compress.codec"},
    {"mapred.output.compression.type", "output.fileoutputformat.compress.type"},
    {"mapred.output.dir", "output.fileoutputformat.outputdir"},
    {"mapred.compress.map.output", "map.output.compress"},
    {"mapred.input.dir", "input.fileinputformat.inputdir"},
    {"mapred.min.split.size", "input.fileinputformat.split.minsize"},
    {"mapred.max.split.size", "input.fileinputformat.split.maxsize"},
    {"mapred.line.input.format.linespermap", "input.lineinputformat.linespermap"},
    {"key.value.separator.in.input.line", "input.keyvaluelinerecordreader.key.value.separator"},
    {"mapred.linerecordreader.maxlength", "input.linerecordreader.line.maxlength"},
    {"mapred.input.pathFilter.class", "input.pathFilter.class"},
    {"mapred.mapoutput.key.class", "map.output.key.class"},
    {"mapred.cache.files", "job.cache.files"},
    {"mapred.cache.archives", "job.cache.archives"},
    {"mapred.skip.map.max.skip.records", "map.skip.maxrecords"},
    {"mapred.skip.reduce.max.skip.groups", "reduce.skip.maxgroups"},
    {"mapred.skip.on", "job.skiprecords"},
    {"mapred.input.dir.recursive", "input.fileinputformat.input.dir.recursive"},
    {"mapred.map.max.attempts", "map.maxattempts"},
    {"mapred.reduce.max.attempts", "reduce.maxattempts"},
    {"mapred.max.map.failures.percent", "map.failures.maxpercent"},
    {"mapred.max.reduce.failures.percent", "reduce.failures.maxpercent"},
    {"mapred.map.child.env", "map.env"},
    {"mapred.reduce.child.env", "reduce.env"},
    {"mapred.working.dir", "job.working.dir"},
    {"mapred.job.priority", "job.priority"},
    {"mapred.job.map.memory.mb", "map.memory.mb"},
    {"mapred.job.reduce.memory.mb", "reduce.memory.mb"},
    {"user.name", "job.user.name"},
    {"mapreduce.inputformat.class", "job.inputformat.class"},
    {"mapreduce.map.class", "job.map.class"},
    {"mapreduce.combine.class", "job.combine.class"},
    {"mapreduce.partitioner.class", "job.partitioner.class"},
    {"mapreduce.reduce.class", "job.reduce.class"},
    {"mapreduce.outputformat.class", "job.outputformat.class"},
    {"map.input.file", "map.input.file"},
    {"map.input.start", "map.input.start"},
    {"map.input.length", "map.input.length"},
    {"mapred.task.partition", "task.partition"},
    {"mapred.task.is.map", "task.ismap"},
    {"mapred.tip.id", "task.id"},
    {"mapred.task.id", "task.attempt.id"},
    {"mapred.work.output.dir", "task.output.dir"}};

// All of Hadoop 3.4.2's properties that can change a Streaming job's result are either read by
// Spec or listed here, each with the one value, if any, that changes nothing. The others tune the
// cluster, belong to Java classes that are refused, or are overwritten by Streaming itself.
constexpr std::pair<std::string_view, std::string_view> unsupported[] = {
    {"mapreduce.job.output.group.comparator.class", ""},
    {"mapreduce.job.combiner.group.comparator.class", ""},
    {"mapreduce.input.linerecordreader.line.maxlength", "2147483647"},
    {"mapreduce.input.pathFilter.class", ""},
    {"mapreduce.job.working.dir", ""},
    {"mapreduce.job.skiprecords", "false"},
    {"mapreduce.map.skip.maxrecords", "0"},
    {"mapreduce.reduce.skip.maxgroups", "0"},
    {"mapred.mapper.new-api", "false"},
    {"mapred.reducer.new-api", "false"},
    {"mapreduce.job.inputformat.class", ""},
    {"mapreduce.job.map.class", ""},
    {"mapreduce.job.combine.class", ""},
    {"mapreduce.job.partitioner.class", ""},
    {"mapreduce.job.reduce.class", ""},
    {"mapreduce.job.outputformat.class", ""},
    {"mapred.map.runner.class", "org.apache.hadoop.mapred.MapRunner"},
    {"mapred.output.committer.class", "org.apache.hadoop.mapred.FileOutputCommitter"},
    {"stream.io.identifier.resolver.class", "org.apache.hadoop.streaming.io.IdentifierResolver"},
    {"stream.recordreader.slowmatch", "false"},
    {"stream.map.streamprocessor", ""},
    {"stream.combine.streamprocessor", ""},
    {"stream.reduce.streamprocessor", ""}};

constexpr std::string_view usual_prefix = "mapreduce.";

}  // namespace

std::string current_name(std::string_view name) {
  if (name == "fs.default.name") return "fs.defaultFS";
  const auto* entry = std::ranges::find(renamed, name, [](const auto& pair) { return pair.first; });
  return entry == std::end(renamed) ? std::string(name)
                                    : fmt::format("{}{}", usual_prefix, entry->second);
}

std::string_view old_name(std::string_view current) {
  if (!current.starts_with(usual_prefix)) return {};
  const auto* entry = std::ranges::find(renamed, current.substr(usual_prefix.size()),
                                        [](const auto& pair) { return pair.second; });
  return entry == std::end(renamed) ? "" : entry->first;
}

void refuse_unsupported(const Properties& properties) {
  for (const auto& [name, harmless] : unsupported) {
    const auto value = properties.get(std::string(name));
    if (value && ascii_lower(trim(*value)) != ascii_lower(harmless))
      throw UsageError(
          fmt::format("the property {} would change the result, and is not supported", name));
  }
}

}  // namespace rankfold::detail::streaming
