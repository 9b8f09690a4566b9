#include "rankfold/streaming/spec.h"

#include <fmt/format.h>

#include "rankfold/base/public/sizes.h"
#include "rankfold/base/public/strings.h"

namespace rankfold::detail::streaming {
namespace {

constexpr std::uint64_t default_split_bytes = 32 * mib;
constexpr std::uint64_t most_reducers = 100'000;  // so that part names keep five digits

[[noreturn]] void refuse_class(std::string_view what, const std::string& name) {
  throw UsageError(fmt::format("the Java class {} is not available as {}", name, what));
}

// Hadoop's own class of this name, in any of its packages or none.
bool is_class(std::string_view given, std::string_view name) {
  return given == name ||
         (given.starts_with("org.apache.hadoop.") && given.substr(given.rfind('.') + 1) == name);
}

// Such as com.example.WordMapper, and unlike mapper.py or Count.R.
bool looks_like_class(std::string_view command) {
  const std::size_t dot = command.rfind('.');
  return command.find_first_of(" /") == npos && dot != npos && dot + 3 < command.size() &&
         is_upper(command[dot + 1]) && !is_upper(command[dot + 2]);
}

std::string separator(const Properties& properties, const std::string& name) {
  return properties.get(name).value_or("\t");
}

Program program_of(const std::string& role, const std::string& command,
                   const Properties& properties) {
  const std::string side = role == "mapper" ? "map" : "reduce";
  Program program{
      .role = role,
      .command = command,
      .argv = split_command(command),
      .protocol = {separator(properties, "stream." + side + ".input.field.separator"),
                   separator(properties, "stream." + side + ".output.field.separator"),
                   properties.number("stream.num." + side + ".output.key.fields").value_or(1)}};
  if (program.protocol.output_separator.empty())
    throw UsageError("stream." + side + ".output.field.separator must not be empty");
  if (program.argv.empty() ||
      is_class(command, role == "mapper" ? "IdentityMapper" : "IdentityReducer"))
    return program;
  const bool aggregates = (role == "reducer" && (command == "aggregate" ||
                                                 is_class(command, "ValueAggregatorReducer"))) ||
                          (role == "combiner" && is_class(command, "ValueAggregatorCombiner"));
  if (!aggregates && looks_like_class(command)) refuse_class("a " + role, command);
  program.kind = aggregates ? Program::Kind::aggregate : Program::Kind::command;
  return program;
}

Spec::InputFormat input_format_of(const std::string& name) {
  using Format = Spec::InputFormat;
  if (name.empty() || is_class(name, "TextInputFormat") || is_class(name, "AutoInputFormat"))
    return Format::text;
  if (is_class(name, "KeyValueTextInputFormat")) return Format::key_value;
  if (is_class(name, "NLineInputFormat")) return Format::n_lines;
  if (is_class(name, "SequenceFileAsTextInputFormat") || is_class(name, "SequenceFileInputFormat"))
    return Format::sequence_file;
  refuse_class("an input format", name);
}

std::optional<KeyFields> partitioner_of(const std::string& name, const Properties& properties) {
  if (name.empty() || is_class(name, "HashPartitioner")) return std::nullopt;
  if (!is_class(name, "KeyFieldBasedPartitioner")) refuse_class("a partitioner", name);
  const auto fields = properties.number("num.key.fields.for.partition");
  const std::string options =
      fields ? fmt::format("-k1,{}", *fields)
             : properties.get("mapreduce.partition.keypartitioner.options").value_or("");
  return KeyFields(options, separator(properties, "mapreduce.map.output.key.field.separator"));
}

std::optional<KeyFields> comparator_of(const Properties& properties) {
  const auto name = properties.get("mapreduce.job.output.key.comparator.class");
  if (!name) return std::nullopt;
  if (!is_class(*name, "KeyFieldBasedComparator")) refuse_class("a comparator", *name);
  return KeyFields(properties.get("mapreduce.partition.keycomparator.options").value_or(""),
                   separator(properties, "mapreduce.map.output.key.field.separator"));
}

}  // namespace

Spec::Spec(Arguments given) : arguments(std::move(given)) {
  Properties& properties = arguments.properties;
  properties.refuse_unsupported();
  if (arguments.reducer == "NONE") properties.set("mapreduce.job.reduces", "0");
  const std::uint64_t count = properties.number("mapreduce.job.reduces").value_or(1);
  if (count > most_reducers)
    throw UsageError("there can be at most " + show_count(most_reducers, "reduce task"));
  reducers = static_cast<std::uint32_t>(count);
  properties.set("mapreduce.job.reduces", std::to_string(reducers));

  mapper = program_of("mapper", arguments.mapper, properties);
  reducer = program_of("reducer", reducers == 0 ? "" : arguments.reducer, properties);
  if (reducer.kind == Program::Kind::aggregate) {
    combiner = program_of("combiner", "ValueAggregatorCombiner", properties);
  } else if (reducers > 0 && !arguments.combiner.empty()) {
    combiner = program_of("combiner", arguments.combiner, properties);
  }

  input_format = input_format_of(arguments.input_format);
  mapper_ignores_key =
      properties.boolean("stream.map.input.ignoreKey").value_or(input_format == InputFormat::text);
  key_value_separator =
      separator(properties, "mapreduce.input.keyvaluelinerecordreader.key.value.separator")[0];
  lines_per_map = std::max<std::uint64_t>(
      1, properties.number("mapreduce.input.lineinputformat.linespermap").value_or(1));

  partitioner = partitioner_of(arguments.partitioner.empty()
                                   ? properties.get("mapred.partitioner.class").value_or("")
                                   : arguments.partitioner,
                               properties);
  comparator = comparator_of(properties);
  keys_are_offsets = mapper.kind == Program::Kind::identity && !comparator && !combiner &&
                     (input_format == InputFormat::text || input_format == InputFormat::n_lines);

  if (!arguments.output_format.empty() && !is_class(arguments.output_format, "TextOutputFormat"))
    refuse_class("an output format", arguments.output_format);
  output_separator = separator(properties, "mapreduce.output.textoutputformat.separator");
  if (properties.boolean("mapreduce.output.fileoutputformat.compress").value_or(false)) {
    const std::string name =
        properties.get("mapreduce.output.fileoutputformat.compress.codec").value_or("DefaultCodec");
    output_codec = codec_by_hadoop_class(trim(name));
    if (output_codec == Codec::none) refuse_class("a codec", name);
  }
  status_matters = properties.boolean("stream.non.zero.exit.is.failure").value_or(true);
  most_unique_values =
      std::min(properties.number("aggregate.max.num.unique.values").value_or(UINT64_MAX),
               UINT64_MAX - 1) +
      1;
}

std::uint64_t Spec::split_bytes(std::uint64_t input_bytes) const {
  if (input_format == InputFormat::n_lines) return UINT64_MAX;
  const Properties& properties = arguments.properties;
  const std::uint64_t maps = properties.number("mapreduce.job.maps").value_or(0);
  const auto largest = properties.number("mapreduce.input.fileinputformat.split.maxsize");
  const std::uint64_t wanted =
      maps > 0 ? std::min((input_bytes + maps - 1) / maps, largest.value_or(UINT64_MAX))
               : largest.value_or(default_split_bytes);
  return std::max({wanted,
                   properties.number("mapreduce.input.fileinputformat.split.minsize").value_or(1),
                   std::uint64_t{1}});
}

}  // namespace rankfold::detail::streaming
