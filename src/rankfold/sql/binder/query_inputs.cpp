// Opens a query's inputs, applies the options of read(), and tells corpora from tables.

#include "rankfold/sql/binder/query_inputs.h"

#include "rankfold/formats/documents/document_reader.h"
#include "rankfold/formats/documents/text_field.h"
#include "rankfold/formats/parquet/parquet.h"
#include "rankfold/formats/table/show_names.h"
#include "rankfold/input/input.h"
#include "rankfold/job/job_state.h"
#include "rankfold/job/public/format_options.h"
#include "rankfold/table/public/table_options.h"
#include "rankfold/text/nearest_names.h"

namespace rankfold::detail {
namespace {

// read()'s options are those of the command line, with _ for -.
void apply_option(const TableReference::ReadOption& given, TextFormat& format,
                  std::string& encoding) {
  Options options;
  declare_read_options(options, format);
  options.add("--encoding NAME", encoding, "");
  std::vector<std::string> names;
  const std::string wanted =
      given.name == "header" && given.value == "false" ? "no_header" : given.name;
  for (const Option& option : options.all()) {
    std::string name = option.names.substr(2);
    std::ranges::replace(name, '-', '_');
    if (name == wanted && name != "zone") {
      if (option.value_name.empty() && given.value != (wanted == given.name ? "true" : "false"))
        throw UsageError("it is true or false");
      const bool is_yes_or_no =
          option.value_name == "yes|no" && (given.value == "true" || given.value == "false");
      return option.set(is_yes_or_no ? (given.value == "true" ? "yes" : "no") : given.value);
    }
    if (name != "no_header" && name != "zone") names.push_back(name);
  }
  const std::string nearest = nearest_names(given.name, names);
  throw UsageError("read() has no option " + excerpt(given.name) + "; " +
                   (nearest.empty() ? "it has " + show_names(names) : nearest));
}

// Plain text has no form of its own, so it is a corpus only for a query that names the column
// `text`.
bool is_corpus(Input& input, TextFormat format, bool names_text) {
  using enum TextFormat::Kind;
  if (!format.text_field.empty() || !format.id_field.empty()) return true;
  if (format.table.kind != TableFormat::Kind::recognized) return false;
  if (format.kind != recognized) return true;
  bool found = false;
  format.json_as_text = true;
  const DocumentReader reader(format, Grain::record);
  for (const InputFile& file :
       std::span(input.files()).first(std::min<std::size_t>(input.files().size(), 1))) {
    if (is_named_as_table(file.path)) continue;
    input.look(file, [&](ShardReader& shard) {
      shard.stop();
      if (looks_like_parquet(shard) || looks_like_json(shard)) return;
      const TextFormat::Kind kind = reader.kind_of(detect_layout(reader, shard));
      found = kind == text ? names_text && may_be_plain_text(shard, format) : kind != csv;
    });
  }
  return input.comm().any(found);
}

}  // namespace

void declare_read_options(Options& options, TextFormat& format) {
  Options of_tables;
  declare_options(of_tables, format.table, Field::Use::number);
  declare_types(of_tables, format.table);
  Options of_corpora;
  declare_options(of_corpora, format);
  const auto add = [&](const Option& option) -> Option& {
    Option& added = options.add_parsed(option.names, "", nullptr) = option;
    added.hidden = false;
    return added;
  };
  // Each starts with --format.
  const Option& for_table = of_tables.all().front();
  const Option& for_corpus = of_corpora.all().front();
  Option& either = add(for_table);
  either.value_name = "NAME";
  either.help =
      "Of a table, " + for_table.value_name + ", or one of a text job's. Default: recognized";
  either.set = [&format, for_table, for_corpus](const std::string& name) {
    format.kind = TextFormat::Kind::recognized;
    format.table.kind = TableFormat::Kind::recognized;
    (std::ranges::count(split(for_table.value_name, "|"), name) > 0 ? for_table : for_corpus)
        .set(name);
  };
  for (const Option& option : std::span(of_tables.all()).subspan(1)) add(option);
  for (const Option& option : of_corpora.all()) {
    if (option.names.ends_with("-field") || option.names == "--document") add(option);
  }
}

QueryInputs::QueryInputs(Job& job, SqlOptions options, Views views, const Statement& root)
    : job_(job), options_(std::move(options)), views_(std::move(views)) {
  if (!zone().empty()) Zone{zone()};
  open_all(root, false);
}

void QueryInputs::open_all(const Statement& statement, bool names_text) {
  statement.for_each_node([&](const ParsedExpression& node) {
    const std::string name = ascii_lower(node.text);
    names_text |=
        node.kind == ParsedExpression::Kind::field && (name == "text" || name.ends_with(".text"));
  });
  for (const StatementPtr& input : statement.inputs) open_all(*input, names_text);
  if (statement.from) open_all(*statement.from, names_text);
  for (const StatementPtr& subquery : statement.subqueries()) open_all(*subquery, false);
}

void QueryInputs::open_all(const TableReference& table, bool names_text) {
  if (!visited_.insert(&table).second) return;
  for (const TableReference& side : table.sides) open_all(side, names_text);
  if (!table.sides.empty()) return;
  if (table.query) {
    ++uses_[table.query.get()];
    return open_all(*table.query, names_text);
  }
  for (const auto& [name, view] : views_) {
    if (table.paths.empty() && ascii_lower(name) == ascii_lower(table.name))
      return void(by_reference_[&table] = {view.streamed, {}, false, &view});
  }
  TextFormat format = options_.format;
  std::string encoding;
  for (const auto& option : table.options)
    option.place.guard([&] { apply_option(option, format, encoding); });
  Input& input = open(table, encoding);
  by_reference_[&table] = {&input, format, is_corpus(input, format, names_text)};
}

Input& QueryInputs::open(const TableReference& table, const std::string& encoding) {
  std::vector<std::string> paths = table.paths;
  std::vector<std::string> names;
  for (const auto& [name, path] : options_.tables) {
    if (paths.empty() && ascii_lower(name) == ascii_lower(table.name)) paths = {path};
    names.push_back(name);
  }
  for (const auto& [name, view] : views_) names.push_back(name);
  if (paths.empty() && ascii_lower(table.name) == "input" && !job_.settings().inputs.empty())
    return job_.input();
  if (paths.empty()) {
    const std::string nearest = nearest_names(table.name, names);
    table.place.refuse("there is no table " + excerpt(table.name) + "; " +
                       (nearest.empty()
                            ? "a path goes in single quotes, and --table NAME=PATH names one"
                            : nearest));
  }
  Input*& input = by_paths_[{paths, encoding}];
  JobState& state = job_.state();
  return *(input != nullptr ? input
                            : input = &state.open_input(paths, state.input_options(encoding)));
}

}  // namespace rankfold::detail
