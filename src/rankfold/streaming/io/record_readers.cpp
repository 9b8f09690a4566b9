#include "rankfold/streaming/io/record_readers.h"

#include <fmt/format.h>

#include "rankfold/base/public/strings.h"
#include "rankfold/formats/hadoop/sequence_file.h"
#include "rankfold/formats/hadoop/writable.h"
#include "rankfold/formats/lines.h"
#include "rankfold/formats/markers.h"

namespace rankfold::detail::streaming {
namespace {

using InputFormat = Spec::InputFormat;

bool is_sequence_file(const Spec& spec, const ShardReader& shard) {
  return spec.input_format == InputFormat::sequence_file ||
         spec.input_format == InputFormat::sequence_file_as_text || looks_like_sequence_file(shard);
}

bool is_integer(std::string_view type) {
  return std::ranges::count(std::array{"ByteWritable", "ShortWritable", "IntWritable",
                                       "LongWritable", "VIntWritable", "VLongWritable"},
                            type) > 0;
}

void read_as_text(SequenceFile& file, TaskStep& mapper) {
  file.read([&](std::string_view key, std::string_view value) {
    mapper.add(writable_as_text(file.key_type(), key), writable_as_text(file.value_type(), value));
  });
}

// The Writables stay what they are until they meet a command, which gets a BytesWritable's own
// bytes, or a part file, which leaves a NullWritable out.
void read_as_writables(const Spec& spec, const ShardReader& shard, SequenceFile& file,
                       TaskStep& mapper) {
  const bool passes_through = spec.mapper.kind == Program::Kind::identity;
  const bool meets_command =
      !passes_through || spec.combiner || spec.reducer.kind == Program::Kind::command;
  const bool null_key = file.key_type() == "NullWritable";
  const bool null_value = file.value_type() == "NullWritable";
  const bool has_number = is_integer(file.key_type());
  if (passes_through && spec.reducers > 0 &&
      (null_value || !(has_number || file.key_type() == "Text"))) {
    throw Error(
        fmt::format("{}: pairs of {} and {} cannot be sorted as they are; give a -mapper, or "
                    "-inputformat SequenceFileAsTextInputFormat",
                    shard.name(), file.key_type(), file.value_type()));
  }
  const auto text_of = [&](const std::string& type, std::string_view bytes) {
    return meets_command && type == "BytesWritable" ? writable_content(type, bytes)
                                                    : writable_as_text(type, bytes);
  };
  file.read([&](std::string_view key_bytes, std::string_view value_bytes) {
    const std::string key = text_of(file.key_type(), key_bytes);
    const std::string value = text_of(file.value_type(), value_bytes);
    if (passes_through && (null_key || null_value)) {
      if (!null_key || !null_value) mapper.add_key(null_key ? value : key);
    } else {
      has_number ? mapper.add_numbered(std::stoll(key), value) : mapper.add(key, value);
    }
  });
}

}  // namespace

bool mapper_ignores_key(const Spec& spec, const ShardReader& shard) {
  return spec.arguments.properties.boolean("stream.map.input.ignoreKey")
      .value_or(spec.input_format == InputFormat::text && !is_sequence_file(spec, shard));
}

void read_records(const Spec& spec, ShardReader& shard, TaskStep& mapper) {
  shard.format = is_sequence_file(spec, shard) ? "sequencefile" : "text";
  if (is_sequence_file(spec, shard)) {
    SequenceFile file(shard);
    const bool keeps_types = spec.input_format == InputFormat::sequence_file ||
                             spec.input_format == InputFormat::automatic;
    keeps_types ? read_as_writables(spec, shard, file, mapper) : read_as_text(file, mapper);
  } else if (spec.input_format == InputFormat::key_value) {
    read_lines(shard, [&](std::string_view line) {
      const std::string_view key = take_until(line, {&spec.key_value_separator, 1});
      mapper.add(key, line);
      ++shard.records;
    });
  } else if (spec.input_format == InputFormat::marked) {
    read_marked_records(shard, spec.record_begin, spec.record_end,
                        [&](std::string_view record) { mapper.add(record, ""); });
  } else if (!spec.record_delimiter.empty()) {
    read_between(shard, spec.record_delimiter, [&](std::string_view record) {
      mapper.add_numbered(static_cast<std::int64_t>(shard.offset_of(record.data())), record);
    });
  } else {
    read_text_blocks(shard, Cut::lines,
                     [&](std::string_view lines) { mapper.add_lines(lines, shard.offset()); });
  }
}

}  // namespace rankfold::detail::streaming
