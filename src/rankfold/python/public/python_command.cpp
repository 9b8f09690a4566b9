// Runs the plan that the Python package has written, a list of steps in JSON. Each makes a table of
// earlier ones, and the last is the result. Queries stay lazy, and become parts of the next. A
// function runs at its step, since only its results tell their types.

#include "rankfold/python/public/python_command.h"

#include <fcntl.h>
#include <fmt/ranges.h>

#include <cmath>
#include <nlohmann/json.hpp>

#include "rankfold/checkpoint/journal.h"
#include "rankfold/cli/command_line.h"
#include "rankfold/job/job_state.h"
#include "rankfold/job/public/job.h"
#include "rankfold/python/function_stage.h"
#include "rankfold/sql/binder/bind_statement.h"
#include "rankfold/table/corpus/bind_cleaning.h"
#include "rankfold/table/corpus/cleaning_request.h"
#include "rankfold/table/execution.h"

namespace rankfold {

using namespace detail;

namespace {

// Large enough for a mapper's keys to repeat within one, and many enough for many ranks.
SplitPolicy split_for_functions(std::uint64_t input_bytes) {
  const double bytes = std::sqrt(static_cast<double>(input_bytes) * 64 * kib);
  return {.shard_bytes =
              std::clamp<std::uint64_t>(static_cast<std::uint64_t>(bytes), 64 * kib, 16 * mib),
          .is_usual = true};
}

// A tuple is ordered by its members.
void add_key_parts(const ColumnSpec& key, const std::string& name,
                   std::vector<std::string>& parts) {
  if (key.type.is_nested() && key.type.id != TypeId::record)
    throw Error("a key may be a text, a number, a time or a tuple of those, but no " +
                key.type.name());
  if (key.type.members.empty()) parts.push_back(name);
  for (const ColumnSpec& member : key.type.members)
    add_key_parts(member, name + "['" + member.name + "']", parts);
}

// The query's last column takes this name, and the place of its namesake.
FrontEndStep with_last_column_as(const std::string& name, const FrontEndStep& query) {
  const auto bind = [=](Catalog& catalog, OpenTable open_table) {
    Relation rows = query.bind(catalog, open_table);
    std::vector<Expr> columns = rows.columns();
    Expr added = std::move(columns.back());
    added.spec.name = name;
    columns.pop_back();
    const auto place = NameIndex(names_of(columns)).find(name);
    (place ? columns[*place] : columns.emplace_back()) = std::move(added);
    rows.set_columns(std::move(columns));
    return rows;
  };
  return {bind, query.streamed};
}

class PlanRunner {
 public:
  PlanRunner(Job& job, nlohmann::json plan) : job_(job), plan_(std::move(plan)) {}

  void run() {
    if (plan_.contains("worker")) job_.state().split_policy = split_for_functions;
    for (const nlohmann::json& step : plan_.at("steps")) {
      if (Journal* const journal = job_.engine().journal)
        journal->follows_plan(step.at("identity").get<std::string>());
      tables_.push_back(table_for(step));
      for (const std::size_t used_up : step.at("frees")) tables_[used_up] = {};
    }
    const auto result = std::make_shared<const Query>(Query{tables_.back()});
    job_.output().reader_can_restart = plan_.at("may_restart");
    if (!only_explains()) return write_query(job_.engine(), result, job_.output());
    job_.write(explain_query(job_.engine(), *result, job_.output()) + explained_);
  }

 private:
  bool only_explains() const { return plan_.at("explains"); }
  const FrontEndStep& table(const nlohmann::json& number) const {
    return tables_.at(number.get<std::size_t>());
  }

  FrontEndStep table_for(const nlohmann::json& step) {
    const std::string kind = step.at("kind");
    if (kind == "sql") return query_for(step);
    if (kind == "dedup") return cleaned<Deduplication>(step);
    if (kind == "clean") return cleaned<Cleaning>(step);
    if (kind == "lines") {
      InputOptions options = job_.state().input_options(step.at("encoding"));
      return lines_of(job_.state().open_input(step.at("paths"), std::move(options)));
    }
    if (step.contains("offsets"))
      return load_batches(job_.engine(), step.at("path"), step.at("offsets"));
    if (only_explains()) return explained(step);
    const FrontEndStep& input = table(step.at("inputs").at("t"));
    if (kind == "map_reduce") return reduced(step, input);
    return run_function(job_.engine(), input,
                        {.command = worker_for(step, "batches"),
                         .takes_whole_units = true,
                         .sees_units = true,
                         .unit_rows = step.at("batch_rows")});
  }

  FrontEndStep query_for(const nlohmann::json& step) {
    SqlOptions options{.parameters = step.at("parameters")};
    options.format.table.zone = plan_.at("zone");
    Views views;
    for (const auto& [name, number] : step.at("inputs").items()) views[name] = table(number);
    const FrontEndStep query = sql_query(job_, step.at("query"), options, std::move(views));
    return step.contains("column") ? with_last_column_as(step.at("column"), query) : query;
  }

  // Its options come as they would on the command line.
  template <class Asked>
  FrontEndStep cleaned(const nlohmann::json& step) {
    Asked asked;
    Options options;
    asked.declare(options);
    parse({.call = step.at("kind"),
           .summary = "",
           .examples = "",
           .version = "",
           .own = options,
           .shared = {}},
          step.at("arguments"));
    const CleaningStep cleaning{std::make_shared<CleaningRequest>(
        job_, asked, DocumentFields{step.at("text_field"), step.at("id_field")})};
    const FrontEndStep& input = table(step.at("inputs").at("t"));
    const auto bind = [input, cleaning](Catalog& catalog, OpenTable open_table) {
      Relation rows = input.bind(catalog, open_table);
      bind_cleaning(catalog, rows, cleaning);
      return rows;
    };
    return {bind, streamed_input_of(cleaning, input.streamed)};
  }

  FrontEndStep explained(const nlohmann::json& step) {
    const std::string name =
        fmt::format("step {}, {}", tables_.size() + 1, step.at("name").get<std::string>());
    for (const nlohmann::json& input : step.at("inputs"))
      explained_.insert(0, "\nThe rows for " + name + ":\n" +
                               explain_query(job_.engine(), {table(input)}, job_.output()));
    return not_computed("the result of " + name);
  }

  WorkerCommand worker_for(const nlohmann::json& step, const std::string& role) const {
    WorkerCommand command{plan_.at("worker").at("arguments"), plan_.at("worker").at("variables")};
    command.arguments.insert(command.arguments.end(), {step.at("path"), role});
    return command;
  }

  FrontEndStep reduced(const nlohmann::json& step, const FrontEndStep& input) {
    const Schema pair{{.name = "key", .type = {TypeId::null}},
                      {.name = "value", .type = {TypeId::null}}};
    const std::string aggregate = step.at("aggregate");
    Schema found;
    const Views views{{"pairs", run_function(job_.engine(), input,
                                             {.command = worker_for(step, "mapper"),
                                              .sees_units = step.at("has_combiner"),
                                              .ignores_order = !aggregate.empty() &&
                                                               step.at("has_combiner") == false,
                                              .usual_columns = pair},
                                             &found)}};
    std::vector<std::string> parts;
    add_key_parts(found.at(0), "pairs.key", parts);
    const auto query = [&](const std::string& text) { return sql_query(job_, text, {}, views); };
    if (!aggregate.empty())
      return query(
          fmt::format("SELECT {0} AS key, {1}(value) AS value FROM pairs GROUP BY {2} ORDER BY {2}",
                      parts[0] == "pairs.key" ? parts[0] : "any_value(key)", aggregate,
                      fmt::join(parts, ", ")));
    return run_function(
        job_.engine(),
        query(fmt::format("SELECT key, value, {} FROM pairs", fmt::join(parts, ", "))),
        {.command = worker_for(step, "reducer"),
         .key_columns = parts.size(),
         .usual_columns = pair});
  }

  Job& job_;
  const nlohmann::json plan_;
  std::vector<FrontEndStep> tables_;  // by step
  std::string explained_;
};

struct PythonJob {
  static constexpr About about{"python", ""};

  std::string path;

  void declare(Options& options) {
    options.resumable = options.writes_table = options.inputs_optional = true;
    options.add("PLAN", path, "As the Python package writes it").required().may_differ_on_resume();
  }

  void run(Job& job) const {
    const std::string plan =
        job.comm().broadcast(job.comm().is_root() ? File::open(path, O_RDONLY).content() : "");
    PlanRunner(job, nlohmann::json::parse(plan)).run();
  }
};

}  // namespace

Command python_command() { return command<PythonJob>(); }

}  // namespace rankfold
