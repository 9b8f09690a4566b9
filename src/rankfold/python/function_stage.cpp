// Feeds a table's rows to a Python function, on each rank. Rows that come straight from shards go
// as they are, since a run with functions has shards that depend on the input alone. Others are
// sorted first: by their keys for a reducer, and into units of so many rows for a function that
// would notice where a rank's share ends.

#include "rankfold/python/function_stage.h"

#include "rankfold/columns/arrow/array_builder.h"
#include "rankfold/columns/sort_key.h"
#include "rankfold/engine/sort/sample_sort.h"
#include "rankfold/table/execution.h"
#include "rankfold/table/operators/stored_rows.h"

namespace rankfold::detail {
namespace {

constexpr std::size_t usual_unit_rows = 1 << 16;
constexpr std::size_t most_unit_bytes = 16 * mib;  // of texts
constexpr std::size_t suffix_bytes = sizeof(std::uint32_t);

using PlaceOf = FunctionRef<std::string(std::size_t row)>;

class UnitFeeder {
 public:
  UnitFeeder(Engine& engine, const FunctionStage& function, const Schema& schema,
             std::size_t unit_rows, std::function<void(std::string_view)> take)
      : engine_(engine),
        function_(function),
        unit_rows_(unit_rows),
        take_(std::move(take)),
        builder_(schema) {}

  void add(std::span<const ColumnPtr> columns, std::size_t rows, PlaceOf place_of) {
    std::vector<std::size_t> sizes(rows);
    for (const ColumnPtr& column : columns) {
      if (column->physical != Physical::bytes || function_.key_columns > 0 ||
          function_.ignores_order)
        continue;
      const ColumnPtr texts = without_dictionary(column);
      for (std::size_t row = 0; row < rows; ++row) sizes[row] += texts->texts()[row].size();
    }
    for (std::size_t first = 0, end = 0; first < rows; first = end) {
      const std::size_t last = first + std::min(rows - first, unit_rows_ - rows_ % unit_rows_);
      while (end < last && bytes_ < most_unit_bytes) bytes_ += sizes[end++];
      if (!is_open_) place_of_unit_ = place_of(first);
      is_open_ = true;
      add_some(columns, first, end, rows);
      if (!function_.takes_whole_units)
        send_rows([&](std::size_t row) { return place_of(first + row); });
      rows_ += end - first;
      if (rows_ % unit_rows_ == 0 || bytes_ >= most_unit_bytes) end_unit();
    }
  }

  void end_segment() {
    end_unit();
    rows_ = 0;
  }

  void finish() {
    if (worker_) worker_->finish();
  }

 private:
  void add_some(std::span<const ColumnPtr> columns, std::size_t first, std::size_t end,
                std::size_t rows) {
    if (end - first == rows) return builder_.add_rows(columns, rows);
    const std::vector<std::uint32_t> all = all_rows(end);
    std::vector<ColumnPtr> some;
    for (const ColumnPtr& column : columns)
      some.push_back(take(column, std::span(all).subspan(first)));
    builder_.add_rows(some, end - first);
  }

  void send_rows(PlaceOf place_of) {
    const std::size_t rows = builder_.rows();
    builder_.take_message(message_);
    call(FrameHeader::Kind::rows, message_.view(), rows, place_of);
  }

  void end_unit() {
    if (!std::exchange(is_open_, false)) return;
    const auto nowhere = [](std::size_t) { return std::string(); };
    if (function_.takes_whole_units) send_rows(nowhere);
    call(FrameHeader::Kind::end_of_unit, "", 0, nowhere);
    bytes_ = 0;
  }

  void call(FrameHeader::Kind kind, std::string_view message, std::size_t rows, PlaceOf place_of) {
    if (!worker_) worker_.emplace(engine_.comm, function_.command);
    const auto failure = worker_->call(kind, message, take_);
    if (!failure) return;
    const std::string place = failure->row < rows ? place_of(failure->row)
                              : place_of_unit_.empty() || function_.ignores_order
                                  ? ""
                                  : place_of_unit_ + ": in the rows from here on";
    throw Error((place.empty() ? "" : place + ": ") + failure->reason);
  }

  Engine& engine_;
  const FunctionStage& function_;
  std::size_t unit_rows_;
  std::function<void(std::string_view)> take_;
  ArrayBuilder builder_;
  Bytes message_;
  std::optional<Worker> worker_;
  std::size_t rows_ = 0;   // of the segment
  std::size_t bytes_ = 0;  // of the unit
  bool is_open_ = false;
  std::string place_of_unit_;
};

// Records whose keys differ only in their last bytes come on one rank.
class GroupedRows final : public Operator {
 public:
  GroupedRows(std::shared_ptr<Pairs> records, const RowLayout& layout)
      : records_(std::move(records)), layout_(layout) {}

  void run(Observer& observer, VisitBatch visit) override {
    const std::shared_ptr<Pairs> records = std::move(records_);
    Comm& comm = records->engine().comm;
    const auto sorter = sample_sort(records->own(Order::any), [](std::string_view key) {
      return Together{key.size() - suffix_bytes};
    });
    const auto local = comm.agreement().forbid_collectives();
    RowDecoder decoder(layout_, observer, visit);
    decoder.start_segment(static_cast<std::uint32_t>(comm.rank()));
    for (EncodedPair record; sorter->next(record);) decoder.add(record);
    decoder.flush();
  }

 private:
  std::shared_ptr<Pairs> records_;
  const RowLayout& layout_;
};

const PlanNode& source_of_stream(const PlanNode& node) {
  const bool passes_rows_on = std::holds_alternative<FilterNode>(node.step) ||
                              std::holds_alternative<ProjectNode>(node.step) ||
                              std::holds_alternative<UnnestNode>(node.step);
  return passes_rows_on ? source_of_stream(node.inputs[0]) : node;
}

class FunctionRun {
 public:
  FunctionRun(PlanContext& context, const FunctionStage& function)
      : context_(context),
        function_(function),
        given_(context.plan.result.begin(),
               context.plan.result.end() - static_cast<std::ptrdiff_t>(function.key_columns)),
        place_(static_cast<ColumnId>(context.plan.columns.size())),
        layout_(with_place(context.plan.columns), with_place(given_)) {}

  std::shared_ptr<Pairs> run(OperatorPtr rows, AddMessage add) {
    std::size_t unit_rows = function_.unit_rows > 0       ? function_.unit_rows
                            : function_.takes_whole_units ? usual_unit_rows
                                                          : SIZE_MAX;
    if (function_.key_columns > 0)
      rows = by_key(std::move(rows));
    else if (function_.sees_units && !has_fixed_segments())
      rows = in_units(std::move(rows), unit_rows);
    const auto feed = [&](StageRun& stage, Operator& input) {
      auto out = std::make_unique<LocalPairs>(context_.engine);
      const Schema& schema = context_.plan.schema;
      UnitFeeder feeder(context_.engine, function_,
                        {schema.begin(), schema.begin() + std::ssize(given_)}, unit_rows,
                        [&](std::string_view message) { add(message, *out); });
      ForwardingObserver segments(*out, [&](std::uint32_t) {
        if (!function_.ignores_order) feeder.end_segment();
      });
      stage.appends_to(*out, segments, [&] { feeder.end_segment(); });
      input.run(segments, [&](const Batch& batch) {
        feeder.add(columns_of(batch, given_), batch.rows,
                   [&](std::size_t row) { return place_of(batch, row); });
      });
      feeder.end_segment();
      feeder.finish();
      return out;
    };
    return run_pipeline(context_, std::move(rows), {.name = "function"}, feed);
  }

 private:
  static Schema with_place(Schema columns) { return columns.emplace_back(), columns; }
  ColumnIds with_place(ColumnIds ids) const { return ids.push_back(place_), ids; }

  std::string place_of(const Batch& batch, std::size_t row) const {
    if (batch.origin != nullptr) return batch.origin->place_of(batch.row_in_origin(row));
    return std::string(batch.columns.size() > place_ ? batch.columns[place_]->texts()[row] : "");
  }

  // A large compressed file is cut as the ranks need it.
  bool has_fixed_segments() const {
    const PlanNode& source = source_of_stream(context_.plan.root);
    const auto* const scan = std::get_if<ScanNode>(&source.step);
    const Input* const input =
        scan != nullptr ? &context_.tables[scan->table].input() : input_of_text(source);
    return input != nullptr && !input->facts().has_large_stream;
  }

  ColumnPtr encoded_with_places(Batch batch) const {
    TextBuilder places(batch.rows);
    for (std::size_t row = 0; row < batch.rows; ++row)
      batch.origin != nullptr ? places.add_copy(place_of(batch, row)) : places.add_null();
    batch.columns.push_back(places.finish());
    return layout_.encode(batch);
  }

  OperatorPtr by_key(OperatorPtr rows) {
    KeyParts parts;
    for (const ColumnId id : std::span(context_.plan.result).subspan(given_.size()))
      parts.push_back(context_.plan.columns[id].holds_bytes() ? KeyPart{.texts = id}
                                                              : KeyPart{.values = id});
    Bytes key;
    const auto add = [&](const Batch& batch, LocalPairs& out) {
      const ColumnPtr keys = encode_keys(batch, parts);
      const ColumnPtr values = encoded_with_places(batch);
      for (std::size_t row = 0; row < batch.rows; ++row) {
        key.clear();
        key.append(keys->texts()[row]);
        append_segment(key, out, true);
        out.add_raw(key.view(), values->texts()[row]);
      }
    };
    return std::make_unique<GroupedRows>(
        collect(context_, std::move(rows), {.add = add, .loading = Loading::renumbered}), layout_);
  }

  // Unless the user has chosen their size, a small table gets small units, so that ranks share
  // them.
  OperatorPtr in_units(OperatorPtr rows, std::size_t& unit_rows) {
    const auto add = [&](const Batch& batch, LocalPairs& out) {
      const ColumnPtr values = encoded_with_places(batch);
      for (const std::string_view value : values->texts()) out.add_raw("", value);
    };
    const std::shared_ptr<Pairs> stored = collect(context_, std::move(rows), {add});
    Engine& engine = context_.engine;
    if (function_.unit_rows == 0)
      unit_rows = std::clamp<std::size_t>(engine.comm.sum(stored->own_count()) / 256, 1024,
                                          usual_unit_rows);
    const auto number_rows = [&](StageRun&) {
      LocalPairs& own = stored->own(Order::any);
      const SegmentPlaces places = place_segments(engine.comm, own.segment_sizes());
      auto out = std::make_unique<LocalPairs>(engine);
      auto start = places.starts.begin();
      std::uint64_t position = 0;
      ForwardingObserver segments(*out, [&](std::uint32_t) { position = *start++; });
      Bytes key;
      own.scan(Spool::Reader::keep, segments, [&](const EncodedPair& pair) {
        key.clear();
        append_big_endian(key, position / unit_rows, 6);
        append_big_endian(key, position++ % unit_rows, suffix_bytes);
        out->add_raw(key.view(), pair.value);
      });
      return StageResult{std::move(out)};
    };
    return std::make_unique<GroupedRows>(run_stage(engine, {.name = "units"}, number_rows),
                                         layout_);
  }

  PlanContext& context_;
  const FunctionStage& function_;
  ColumnIds given_;
  ColumnId place_;  // of a row that has been stored, behind the plan's columns
  RowLayout layout_;
};

}  // namespace

FrontEndStep run_function(Engine& engine, const FrontEndStep& input, const FunctionStage& function,
                          Schema* found_columns) {
  FrontEndStep result;
  use_typed_rows(engine, {input}, [&](PlanContext& context, OperatorPtr rows) {
    result = store_batches(
        engine, function.usual_columns,
        [&](AddMessage add) { return FunctionRun(context, function).run(std::move(rows), add); },
        found_columns);
  });
  return result;
}

}  // namespace rankfold::detail
