#include "rankfold/streaming/properties.h"

#include <libxml/parser.h>

#include <memory>

#include "rankfold/base/public/sizes.h"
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
    {"map.input.file", "map.input.file"},
    {"map.input.start", "map.input.start"},
    {"map.input.length", "map.input.length"},
    {"mapred.task.partition", "task.partition"},
    {"mapred.task.is.map", "task.ismap"},
    {"mapred.tip.id", "task.id"},
    {"mapred.task.id", "task.attempt.id"},
    {"mapred.work.output.dir", "task.output.dir"}};

// Each with the one value, if any, that changes nothing.
constexpr std::pair<std::string_view, std::string_view> unsupported[] = {
    {"textinputformat.record.delimiter", ""},
    {"mapreduce.job.output.group.comparator.class", ""},
    {"mapreduce.input.linerecordreader.line.maxlength", ""},
    {"mapreduce.input.pathFilter.class", ""},
    {"mapreduce.map.output.key.class", "org.apache.hadoop.io.Text"},
    {"mapreduce.job.cache.files", ""},
    {"mapreduce.job.cache.archives", ""},
    {"mapreduce.map.skip.maxrecords", "0"},
    {"mapreduce.fileoutputcommitter.marksuccessfuljobs", "true"},
    {"mapred.mapper.class", ""},
    {"mapred.combiner.class", ""},
    {"mapred.reducer.class", ""},
    {"mapred.input.format.class", "org.apache.hadoop.mapred.TextInputFormat"},
    {"mapred.output.format.class", "org.apache.hadoop.mapred.TextOutputFormat"},
    {"stream.recordreader.class", ""},
    {"stream.map.streamprocessor", ""},
    {"stream.reduce.streamprocessor", ""},
    {"stream.map.input", "text"},
    {"stream.map.output", "text"},
    {"stream.reduce.input", "text"},
    {"stream.reduce.output", "text"}};

std::string new_name(std::string_view suffix) { return "mapreduce." + std::string(suffix); }

std::string variable_name(std::string_view property) {
  std::string name(property);
  std::ranges::replace_if(
      name, [](char c) { return !is_letter(c) && !is_digit(c); }, '_');
  return name;
}

std::string child_text(xmlNode* parent, std::string_view name) {
  for (xmlNode* node = xmlFirstElementChild(parent); node != nullptr;
       node = xmlNextElementSibling(node)) {
    if (reinterpret_cast<const char*>(node->name) != name) continue;
    const std::unique_ptr<xmlChar, xmlFreeFunc> text(xmlNodeGetContent(node), xmlFree);
    return text ? reinterpret_cast<const char*>(text.get()) : "";
  }
  return "";
}

}  // namespace

void Properties::set(const std::string& name, const std::string& value) {
  const auto* entry = std::ranges::find(renamed, name, [](const auto& pair) { return pair.first; });
  values_[entry == std::end(renamed) ? name : new_name(entry->second)] = value;
}

void Properties::set_assignment(const std::string& assignment) {
  const std::size_t equals = assignment.find('=');
  if (equals == npos || equals == 0)
    throw UsageError("a property is name=value, not " + excerpt(assignment));
  set(assignment.substr(0, equals), assignment.substr(equals + 1));
}

void Properties::read_xml(const std::string& path) {
  const std::unique_ptr<xmlDoc, void (*)(xmlDoc*)> document(
      xmlReadFile(path.c_str(), nullptr, XML_PARSE_NONET | XML_PARSE_NOERROR | XML_PARSE_NOWARNING),
      xmlFreeDoc);
  if (!document) throw Error("cannot read " + path + " as a Hadoop configuration");
  for (xmlNode* node = xmlFirstElementChild(xmlDocGetRootElement(document.get())); node != nullptr;
       node = xmlNextElementSibling(node)) {
    const std::string name(trim(child_text(node, "name")));
    if (!name.empty()) set(name, child_text(node, "value"));
  }
}

std::optional<std::string> Properties::get(const std::string& name) const {
  const auto found = values_.find(name);
  return found == values_.end() ? std::nullopt : std::optional(found->second);
}

std::optional<std::uint64_t> Properties::number(const std::string& name) const {
  const auto text = get(name);
  if (!text) return std::nullopt;
  const auto value = parse_exactly<std::uint64_t>(trim(*text));
  if (!value) throw UsageError(name + " must be a whole number, not " + excerpt(*text));
  return value;
}

std::optional<bool> Properties::boolean(const std::string& name) const {
  const auto text = get(name);
  if (!text) return std::nullopt;
  const std::string word = ascii_lower(trim(*text));
  if (word != "true" && word != "false")
    throw UsageError(name + " must be true or false, not " + excerpt(*text));
  return word == "true";
}

void Properties::refuse_unsupported() const {
  for (const auto& [name, harmless] : unsupported) {
    const auto value = get(std::string(name));
    if (value && *value != harmless)
      throw UsageError("the property " + std::string(name) +
                       " would change the result, and is not supported");
  }
}

void Properties::export_to(std::map<std::string, std::string>& environment) const {
  for (const auto& [name, value] : values_) environment[variable_name(name)] = value;
  for (const auto& [old_name, suffix] : renamed) {
    if (const auto value = get(new_name(suffix))) environment[variable_name(old_name)] = *value;
  }
}

}  // namespace rankfold::detail::streaming
