// Runs a query speculatively. Types are guessed from the head of the input, and the scan checks
// them. A wrong guess starts the query again, which is rare, and cheaper than a first pass over
// every input.

#include "rankfold/table/execution.h"

#include <algorithm>

#include "rankfold/checkpoint/journal.h"
#include "rankfold/formats/table/row_view.h"
#include "rankfold/table/corpus/bind_cleaning.h"
#include "rankfold/table/operators/write.h"

namespace rankfold::detail {
namespace {

// The input whose rows reach the end of the query without being held back, if there is one.
Input* streamed_input_of(const Query& query) {
  const auto& step = query.step;
  if (const auto* const read = std::get_if<ReadStep>(&step)) return read->input;
  if (const auto* const other = std::get_if<FrontEndStep>(&step)) return other->streamed;
  if (const auto* const cleaning = std::get_if<CleaningStep>(&step))
    return streamed_input_of(*cleaning, streamed_input_of(*query.inputs[0]));
  const auto* const join = std::get_if<JoinStep>(&step);
  const bool streams =
      std::holds_alternative<WhereStep>(step) || std::holds_alternative<SelectStep>(step) ||
      std::holds_alternative<ValuesStep>(step) || std::holds_alternative<ExceptStep>(step) ||
      std::holds_alternative<ColumnStep>(step) ||
      (join != nullptr && join->type != JoinType::outer);
  return streams ? streamed_input_of(*query.inputs[0]) : nullptr;
}

bool has_aggregate(const PlanNode& node) {
  return std::holds_alternative<AggregateNode>(node.step) ||
         std::ranges::any_of(node.inputs, has_aggregate);
}

std::string types_in(const Schema& schema) {
  std::string text;
  for (const ColumnSpec& spec : schema) {
    const Type type = spec.written_type();
    text += fmt::format("{} {} {} {};", type.name(), type.precision, type.scale, type.is_utc);
  }
  return text;
}

// What a pass has added to the report, so that the next can add it again.
class ReportMark {
 public:
  explicit ReportMark(Report& report)
      : report_(report), metrics_(report.own()), inputs_read_(report.inputs_read) {}

  void go_back() {
    Metrics& now = report_.own();
    for (auto& [name, count] : now.counters)
      count = name == "bytes_spilled" ? count : metrics_.counters[name];
    for (auto& [name, count] : now.job_counters) count = metrics_.job_counters[name];
    now.notes = metrics_.notes;
    now.skipped = metrics_.skipped;
    report_.inputs_read = inputs_read_;
  }

 private:
  Report& report_;
  Metrics metrics_;
  std::set<std::uint64_t> inputs_read_;
};

class Execution final : public PlanContext {
 public:
  Execution(Engine& of_job, std::shared_ptr<const Query> query, Destination destination)
      : PlanContext(of_job),
        query_(std::move(query)),
        destination_(std::move(destination)),
        streamed_(streamed_input_of(*query_)) {}

  void write() {
    Output& output = *destination_.output;
    const bool has_parts =
        !output.options().partition_by.empty() || output.options().part_bytes > 0;
    if (has_parts && output.kind() != Output::Kind::directory)
      throw UsageError(
          "--partition-by and --part-bytes need a directory as the output, such as -o result/");

    const RowSyntax asked{.format = output.row_format(RowFormat::tsv)};
    is_final_ = output.kind() == Output::Kind::stream && streamed_ != nullptr &&
                engine.journal == nullptr && !asked.is_typed();
    const bool is_live = is_final_ && streamed_->facts().has_pipe;
    if (is_live) streamed_->follow_pipes([&output] { return output.reader_has_gone(); });
    until_guesses_hold([&] {
      OperatorPtr rows = open(*this, plan.root);
      has_parts ? write_parts(*this, std::move(rows), output)
                : write_rows(std::move(rows), output, is_live);
    });
    report_figures(plan.root);
    for (const PlanNode& shared : plan.shared) report_figures(shared);
  }

  void give_to_function(UseRows use) {
    until_guesses_hold([&] {
      OperatorPtr rows = with_final_types(open(*this, plan.root), false);
      if (rows->files() != nullptr) next_pass = {.stops_at_wrong_guess = formats_rows = true};
      use(*this, std::move(rows));
    });
  }

  // A last dedup has done all that shows once it is open.
  void run_without_rows() {
    until_guesses_hold([&] {
      OperatorPtr rows = open(*this, plan.root);
      const auto* const last = std::get_if<CorpusNode>(&plan.root.step);
      if (last == nullptr || last->kind != CorpusNode::Kind::dedup) stored(std::move(rows));
    });
  }

  // A job's own code sees the rows, so they must be right the first time.
  OperatorPtr open_for_job() {
    is_final_ = streamed_ != nullptr;
    OperatorPtr rows;
    until_guesses_hold([&] {
      rows = open(*this, plan.root);
      if (!plan.is_streaming) rows = stored(std::move(rows));
    });
    return rows;
  }

  void check_guesses(TableFiles* files) override {
    if (files == nullptr) return;
    const bool had_guesses = files->has_guesses();
    const bool has_all_rows = files->end_statistics();
    read_.insert(files);
    if (!had_guesses && has_all_rows) return;
    QueryPlan again = bind_query(engine, *query_, destination_, tables);
    const bool is_same = again.columns.size() == plan.columns.size() &&
                         explain(again) == explain(plan) &&
                         (!formats_rows || types_in(again.schema) == types_in(plan.schema));
    if (!has_all_rows || !is_same || std::ranges::any_of(read_, &TableFiles::has_guesses))
      throw StartAgain{files->explain_wrong_guess()};
    plan.columns = std::move(again.columns);
    plan.schema = std::move(again.schema);
  }

 private:
  // Whether the first table's types must be known before its first row, since no row can be taken
  // back.
  bool must_be_sure(const TableFiles& files) const {
    const bool is_streamed = streamed_ != nullptr && &files == &tables.front();
    if (is_streamed && std::holds_alternative<ExceptStep>(query_->step)) return true;
    if (!is_streamed || !is_final_) return false;
    return destination_.output == nullptr ||
           (files.is_easily_wrong() && !files.input().facts().has_pipe);
  }

  void bind() {
    const auto learns_more = [this](TableFiles& files) {
      return files.resolve_ambiguities() ||
             ((files.needs_count_in_advance() || must_be_sure(files)) && files.count_in_advance());
    };
    do {
      plan = bind_query(engine, *query_, destination_, tables);
    } while (std::ranges::any_of(tables, learns_more));
    keep_pipes();
  }

  // A pipe is kept whole where a new start is likely, or where the job holds all its rows anyway.
  // Otherwise only so much is kept as fits in memory.
  void keep_pipes() {
    const bool reduces = has_aggregate(plan.root);
    for (const TableFiles& files : tables) {
      const bool is_streamed = streamed_ != nullptr && &files == &tables.front();
      const auto has_same_input = [&](const TableFiles& other) {
        return &other.input() == &files.input();
      };
      const bool is_read_twice = std::ranges::count_if(tables, has_same_input) > 1;
      if (is_streamed && is_final_ && !is_read_twice) continue;
      const bool is_kept_whole =
          is_read_twice || (!reduces && (!is_streamed || files.is_easily_wrong()));
      if (is_read_twice || std::ranges::any_of(tables, &TableFiles::has_guesses))
        files.input().keep_pipes(
            is_kept_whole ? UINT64_MAX : std::min(engine.pool.share(shares::kept_pipe), 256 * mib));
    }
  }

  void until_guesses_hold(FunctionRef<void()> work) {
    plan = bind_query(engine, *query_, destination_, tables);
    const auto* const scan = std::get_if<ScanNode>(&plan.root.step);
    const bool only_reads = !destination_.takes_whole_rows() && scan != nullptr && !scan->filter;
    if (engine.journal != nullptr && !only_reads) engine.journal->follows_plan(explain(plan));
    ReportMark mark(engine.report);
    while (true) {
      bind();
      try {
        work();
        break;
      } catch (const StartAgain& wrong) {
        if (!std::ranges::all_of(
                tables, [](const TableFiles& files) { return files.input().can_be_read_again(); }))
          throw Error(wrong.reason);
      }
      mark.go_back();
      read_.clear();
      figures.clear();
      shared_rows.clear();
      next_pass = {};
      formats_rows = false;
      after_query.clear();
    }
    for (const auto& work_left : std::exchange(after_query, {})) work_left();
  }

  void report_figures(const PlanNode& node) {
    figures[&node].text = engine.comm.is_root() ? explain(node, plan.columns).substr(0, 1000) : "";
    engine.report.own().operators.push_back(figures[&node]);
    for (const PlanNode& input : node.inputs) report_figures(input);
  }

  OperatorPtr stored(OperatorPtr rows) {
    const RowLayout layout(plan.columns, plan.root.outputs);
    return read_stored(store_rows(*this, std::move(rows), layout), layout);
  }

  OperatorPtr with_final_types(OperatorPtr rows, bool must_be_stored) {
    if (must_be_stored || !columns_that_may_outgrow(plan).empty()) rows = stored(std::move(rows));
    fit_types_to_values(*this, *rows);
    return rows;
  }

  void write_rows(OperatorPtr rows, Output& output, bool is_live) {
    // Only a stage is saved.
    const bool must_be_saved = engine.journal != nullptr && !rows->can_repeat();
    rows = with_final_types(std::move(rows), must_be_saved);
    TableFiles* const files = rows->files();
    if (files != nullptr) {
      next_pass = {.stops_at_wrong_guess = formats_rows = true, .can_start_again = !is_live};
      files->start_statistics();
    }
    const auto last_header = output.last_header;
    const Phase phase(engine.report, "write");
    if (plan.is_aligned && !is_live) output.align_on_terminal();
    const auto writer = open_writer(
        *this, output,
        {.is_live = is_live, .may_be_taken_back = files != nullptr && files->has_guesses()}, false);
    rows->run(*writer,
              [&](const Batch& batch) { writer->add(columns_of(batch, plan.result), batch.rows); });
    writer->end_rows();
    rows.reset();
    conclude(files);
    try {
      check_guesses(files);
    } catch (const StartAgain& wrong) {
      if (!writer->take_back()) throw Error(wrong.reason);
      output.last_header = last_header;
      throw;
    }
    writer->finish();
  }

  std::shared_ptr<const Query> query_;
  Destination destination_;
  Input* streamed_;
  bool is_final_ = false;  // its rows cannot be taken back
  std::set<TableFiles*> read_;
};

}  // namespace

void write_query(Engine& engine, std::shared_ptr<const Query> query, Output& output,
                 std::optional<Columns> columns) {
  Execution(engine, std::move(query), {&output, std::move(columns)}).write();
}

void run_query(Engine& engine, std::shared_ptr<const Query> query) {
  Execution(engine, std::move(query), {.takes_nothing = true}).run_without_rows();
}

void use_typed_rows(Engine& engine, const Query& query, UseRows use) {
  Execution(engine, std::make_shared<Query>(query), {.is_function = true}).give_to_function(use);
}

std::string explain_query(Engine& engine, const Query& query, Output& output) {
  std::deque<TableFiles> tables;
  return explain(bind_query(engine, query, {&output}, tables));
}

QueryRows open_rows(Engine& engine, std::shared_ptr<const Query> query,
                    const std::vector<Field>& fields, bool keep_empty) {
  struct OpenQuery {
    Execution execution;
    OperatorPtr rows = nullptr;
  };
  const std::shared_ptr<OpenQuery> opened(
      new OpenQuery{{engine, std::move(query), {.fields = fields}}});
  opened->rows = opened->execution.open_for_job();
  const auto read = [opened, fields, keep_empty](Observer& observer, Source<Row>::Visit visit) {
    const QueryPlan& plan = opened->execution.plan;
    RowView view(fields, keep_empty, opened->execution.engine.report.job_counter("empty cells"));
    opened->rows->run(observer, [&](const Batch& batch) {
      view.visit({batch.rows, columns_of(batch, plan.result), batch.origin, batch.rows_in_origin},
                 plan.schema, visit);
    });
  };
  const auto conclude = [opened] { opened->execution.conclude(opened->rows->files()); };
  return {read, conclude};
}

}  // namespace rankfold::detail
