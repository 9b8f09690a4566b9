// Turns the arguments and properties into the Spec of a job, and refuses what is not supported.

#include "rankfold/streaming/config/spec.h"

#include <fmt/format.h>

#include "rankfold/base/public/sizes.h"
#include "rankfold/base/public/strings.h"
#include "rankfold/streaming/config/property_names.h"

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

bool is_key_only(const Properties& properties, const std::string& name) {
  const std::string kind = ascii_lower(properties.word(name));
  if (kind == "rawbytes" || kind == "typedbytes")
    throw UsageError(fmt::format("{} is not supported, as -io or as {}", kind, name));
  return kind == "keyonlytext";  // Hadoop takes any other word for text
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
                   properties.positive("stream.num." + side + ".output.key.fields").value_or(1),
                   is_key_only(properties, "stream." + side + ".input"),
                   is_key_only(properties, "stream." + side + ".output")}};
  if (program.argv.empty() ||
      is_class(command, role == "mapper" ? "IdentityMapper" : "IdentityReducer"))
    return program;
  const bool aggregates = (role == "reducer" && (ascii_lower(command) == "aggregate" ||
                                                 is_class(command, "ValueAggregatorReducer"))) ||
                          (role == "combiner" && is_class(command, "ValueAggregatorCombiner"));
  if (!aggregates && looks_like_class(command)) refuse_class("a " + role, command);
  program.kind = aggregates ? Program::Kind::aggregate : Program::Kind::command;
  return program;
}

Spec::InputFormat input_format_of(const std::string& name, const Properties& properties) {
  using Format = Spec::InputFormat;
  constexpr std::pair<std::string_view, Format> formats[] = {
      {"TextInputFormat", Format::text},
      {"AutoInputFormat", Format::automatic},
      {"CombineTextInputFormat", Format::combined_text},
      {"KeyValueTextInputFormat", Format::key_value},
      {"StreamInputFormat", Format::key_value},
      {"NLineInputFormat", Format::n_lines},
      {"SequenceFileInputFormat", Format::sequence_file},
      {"SequenceFileAsTextInputFormat", Format::sequence_file_as_text}};
  if (name.empty()) return Format::text;
  const auto* found =
      std::ranges::find_if(formats, [&](const auto& known) { return is_class(name, known.first); });
  if (found == std::end(formats)) refuse_class("an input format", name);
  const std::string reader = properties.word("stream.recordreader.class");
  const bool takes_reader =
      found->second == Format::key_value || found->second == Format::sequence_file;
  if (!takes_reader || reader.empty() || reader.find("LineRecordReader") != npos)
    return found->second;
  if (!is_class(reader, "StreamXmlRecordReader")) refuse_class("a record reader", reader);
  return Format::marked;
}

std::optional<KeyFields> partitioner_of(const std::string& name, const Properties& properties) {
  if (name.empty() || is_class(name, "HashPartitioner")) return std::nullopt;
  if (!is_class(name, "KeyFieldBasedPartitioner")) refuse_class("a partitioner", name);
  const auto fields = properties.number("num.key.fields.for.partition");
  std::string options = properties.word("mapreduce.partition.keypartitioner.options");
  if (fields) options = *fields > 0 ? fmt::format("-k1,{}", *fields) : "";
  return KeyFields(options, separator(properties, "mapreduce.map.output.key.field.separator"));
}

std::optional<KeyFields> comparator_of(const Properties& properties) {
  const std::string name = properties.word("mapreduce.job.output.key.comparator.class");
  if (name.empty() || is_class(name, "Text$Comparator")) return std::nullopt;
  if (!is_class(name, "KeyFieldBasedComparator")) refuse_class("a comparator", name);
  return KeyFields(properties.get("mapreduce.partition.keycomparator.options").value_or(""),
                   separator(properties, "mapreduce.map.output.key.field.separator"));
}

Tolerance tolerance_of(const Properties& properties, const std::string& side) {
  const std::uint64_t percent =
      properties.positive("mapreduce." + side + ".failures.maxpercent").value_or(0);
  // A task's output must not be dropped before it has had the attempts that Hadoop would give it.
  const std::uint64_t usual = percent > 0 ? 4 : 1;
  return {properties.positive("mapreduce." + side + ".maxattempts").value_or(usual),
          std::min<std::uint64_t>(percent, 100)};
}

}  // namespace

Spec::Spec(Arguments given) : arguments(std::move(given)) {
  const Properties& properties = arguments.properties;
  refuse_unsupported(properties);
  choose_programs();
  choose_input();
  choose_order();
  choose_output();
  status_matters = properties.boolean("stream.non.zero.exit.is.failure").value_or(true);
  reporter_prefix = properties.get("stream.stderr.reporter.prefix").value_or("reporter:");
  timeout_seconds =
      static_cast<double>(properties.positive("mapreduce.task.timeout").value_or(0)) / 1000;
  map_tolerance = tolerance_of(properties, "map");
  reduce_tolerance = tolerance_of(properties, "reduce");
}

void Spec::choose_programs() {
  Properties& properties = arguments.properties;
  if (arguments.reducer == "NONE") properties.set("mapreduce.job.reduces", "0");
  const std::int64_t count = properties.number("mapreduce.job.reduces").value_or(1);
  if (count < 0 || std::cmp_greater(count, most_reducers))
    throw UsageError("there can be from 0 to " + show_count(most_reducers, "reduce task"));
  reducers = static_cast<std::uint32_t>(count);
  properties.set("mapreduce.job.reduces", std::to_string(reducers));

  mapper = program_of("mapper", arguments.mapper, properties);
  reducer = program_of("reducer", reducers == 0 ? "" : arguments.reducer, properties);
  if (reducer.kind == Program::Kind::aggregate) {
    combiner = program_of("combiner", "ValueAggregatorCombiner", properties);
  } else if (reducers > 0 && !arguments.combiner.empty()) {
    combiner = program_of("combiner", arguments.combiner, properties);
  }
  if (combiner && combiner->kind == Program::Kind::identity) combiner.reset();
  const Program& last = combiner ? *combiner : mapper;
  values_are_null = last.kind == Program::Kind::command && last.protocol.prints_keys_only;
  most_unique_values =
      properties.positive("aggregate.max.num.unique.values").value_or(UINT64_MAX - 1) + 1;
}

void Spec::choose_input() {
  const Properties& properties = arguments.properties;
  input_format = input_format_of(arguments.input_format, properties);
  const std::string directories = "mapreduce.input.fileinputformat.input.dir.";
  enters_subdirectories =
      properties.boolean(directories + "recursive").value_or(false) ||
      !properties.boolean(directories + "nonrecursive.ignore.subdirs").value_or(false);
  record_delimiter = properties.get("textinputformat.record.delimiter").value_or("");
  record_begin = properties.get("stream.recordreader.begin").value_or("");
  record_end = properties.get("stream.recordreader.end").value_or("");
  if (input_format == InputFormat::marked && (record_begin.empty() || record_end.empty()))
    throw UsageError(
        "the XML reader needs its marks, as in -inputreader "
        "'StreamXmlRecordReader,begin=<page>,end=</page>'");
  key_value_separator =
      separator(properties, "mapreduce.input.keyvaluelinerecordreader.key.value.separator")[0];
  lines_per_map = properties.positive("mapreduce.input.lineinputformat.linespermap").value_or(1);
}

void Spec::choose_order() {
  partitioner = partitioner_of(arguments.partitioner, arguments.properties);
  comparator = comparator_of(arguments.properties);
  keys_keep_type = mapper.kind == Program::Kind::identity && !comparator && !combiner &&
                   input_format != InputFormat::key_value && input_format != InputFormat::marked &&
                   input_format != InputFormat::sequence_file_as_text;
}

void Spec::choose_output() {
  const Properties& properties = arguments.properties;
  const std::string& format = arguments.output_format;
  writes_parts = !is_class(format, "NullOutputFormat");
  if (writes_parts && !format.empty() && !is_class(format, "TextOutputFormat"))
    refuse_class("an output format", format);
  marks_success =
      properties.boolean("mapreduce.fileoutputcommitter.marksuccessfuljobs").value_or(true);
  output_separator = separator(properties, "mapreduce.output.textoutputformat.separator");
  if (!properties.boolean("mapreduce.output.fileoutputformat.compress").value_or(false)) return;
  const std::string name = properties.word("mapreduce.output.fileoutputformat.compress.codec");
  output_codec = codec_by_hadoop_class(name.empty() ? "DefaultCodec" : name);
  if (output_codec == Codec::none) refuse_class("a codec", name);
}

SplitPolicy Spec::split_policy(std::uint64_t input_bytes) const {
  if (input_format == InputFormat::n_lines) return {UINT64_MAX, false, true};
  const Properties& properties = arguments.properties;
  const auto largest = properties.positive("mapreduce.input.fileinputformat.split.maxsize");
  if (input_format == InputFormat::combined_text) return {largest.value_or(UINT64_MAX), true, true};
  const auto maps = properties.positive("mapreduce.job.maps");
  const std::uint64_t wanted =
      maps ? std::min((input_bytes + *maps - 1) / *maps, largest.value_or(UINT64_MAX))
           : largest.value_or(default_split_bytes);
  return {
      std::max(wanted,
               properties.positive("mapreduce.input.fileinputformat.split.minsize").value_or(1)),
      false, true};
}

}  // namespace rankfold::detail::streaming
