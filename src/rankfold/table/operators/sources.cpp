// The sources of rows other than a table's files: a corpus, values that a query lists, and rows
// that it uses more than once.

#include "rankfold/checkpoint/checkpointed_variable.h"
#include "rankfold/expression/evaluator.h"
#include "rankfold/input/conclude.h"
#include "rankfold/input/read_format.h"
#include "rankfold/job/documents.h"
#include "rankfold/table/operators/stored_rows.h"

namespace rankfold::detail {
namespace {

class DocumentsOperator final : public Operator, RowOrigin {
 public:
  DocumentsOperator(PlanContext& context, const DocumentsNode& documents)
      : context_(context),
        node_(documents),
        reader_(open_documents(context.engine, *documents.input, documents.format, Grain::record)) {
  }

  void run(Observer& observer, VisitBatch visit) override {
    Input& input = *node_.input;
    prefix_ = std::exchange(context_.next_pass, {}).prefix;
    const CheckpointedVariable of_documents(context_.engine, reader_->found, std::plus{});
    const CheckpointedVariable of_tables(context_.engine, reader_->table.request.found,
                                         std::plus{});
    const auto read_shard = [&](ShardReader& shard, const Layout& layout, RowState state) {
      shard_ = &shard;
      reader_->read(shard, layout, state, [&](const TextRecord& record) {
        if (shard.is_stopped()) return;
        ids_.add(record.id);
        texts_.add(record.text);
        if (texts_.is_full(rows_in_batch(2))) flush(visit);
      });
      flush(visit);
    };
    read_shards(input, *reader_, observer, read_shard, prefix_);
    if (prefix_ == nullptr)
      context_.after_pass = [&input, reader = reader_] { detail::conclude(input, *reader); };
  }
  Input* streamed_input() const override { return node_.input; }

 private:
  void reject(RowFault fault) override { faults_.push_back(std::move(fault)); }
  void stop_after(std::uint32_t row) override {
    last_wanted_ = row;
    shard_->stop();
  }

  void flush(VisitBatch visit) {
    Batch batch{ids_.size(), std::vector<ColumnPtr>(context_.plan.columns.size()), this};
    if (batch.rows == 0) return;
    const RowCodec codec({RowCodec::Kind::bare_bytes});
    const ColumnPtr ids = batch.columns[node_.columns[0]] = codec.decode(ids_.take())[0];
    batch.columns[node_.columns[1]] = codec.decode(texts_.take())[0];
    batch.columns[node_.columns[2]] = repeated(column_of(shard_->name()), batch.rows);
    visit(batch);
    std::ranges::stable_sort(faults_, {}, &RowFault::row);
    for (const RowFault& fault : std::exchange(faults_, {})) {
      if (fault.row > last_wanted_) break;
      const auto describe = [&] {
        return shard_->name() + ": in the document " + excerpt(ids->texts()[fault.row]) + ": " +
               fault.reason;
      };
      if (!fault.can_be_skipped) throw Error(describe());
      shard_->owner().reject(describe);
    }
    if (prefix_ != nullptr) prefix_->count(batch.rows, *shard_);
  }

  PlanContext& context_;
  const DocumentsNode& node_;
  std::shared_ptr<DocumentReader> reader_;
  PrefixPass* prefix_ = nullptr;
  ShardReader* shard_ = nullptr;
  HeldStrings ids_;
  HeldStrings texts_;
  RowFaults faults_;
  std::uint32_t last_wanted_ = UINT32_MAX;
};

class ValuesOperator final : public Operator {
 public:
  ValuesOperator(PlanContext& context, const ValuesNode& values)
      : context_(context), node_(values) {}

  void run(Observer& observer, VisitBatch visit) override {
    if (!context_.engine.comm.is_root()) return;
    observer.start_segment(0);
    Batch batch{node_.rows, std::vector<ColumnPtr>(context_.plan.columns.size())};
    for (const auto& [id, values] : node_.columns) {
      std::vector<ColumnPart> parts;
      for (const Expr& value : values) {
        RowFaults faults;
        parts.push_back({Evaluator(value).evaluate({.rows = 1}, faults),
                         {static_cast<std::uint32_t>(parts.size())}});
        if (!faults.empty()) throw Error(faults[0].reason);
      }
      batch.columns[id] =
          merged(std::move(parts), context_.plan.columns[id].physical(), batch.rows);
    }
    visit(batch);
  }
  bool can_repeat() const override { return true; }

 private:
  PlanContext& context_;
  const ValuesNode& node_;
};

// The first to be opened computes the rows.
class SharedOperator final : public Operator {
 public:
  SharedOperator(PlanContext& context, const SharedNode& shared) : node_(shared) {
    const PlanNode& plan = context.plan.shared[shared.plan];
    RowLayout layout(context.plan.columns, plan.outputs);
    std::shared_ptr<Pairs>& rows = context.shared_rows[shared.plan];
    if (!rows) rows = store_rows(context, open(context, plan), layout);
    rows_ = read_stored(rows, std::move(layout));
  }

  void run(Observer& observer, VisitBatch visit) override {
    rows_->run(observer, [&](const Batch& batch) {
      Batch renamed{batch.rows, std::vector<ColumnPtr>(batch.columns.size())};
      for (const auto& [own, of_plan] : node_.columns)
        renamed.columns[own] = batch.columns[of_plan];
      visit(renamed);
    });
  }
  bool can_repeat() const override { return true; }

 private:
  const SharedNode& node_;
  OperatorPtr rows_;
};

}  // namespace

OperatorPtr open_step(PlanContext& context, const PlanNode& /*node*/, const SharedNode& shared) {
  return std::make_unique<SharedOperator>(context, shared);
}

OperatorPtr open_step(PlanContext& context, const PlanNode& /*node*/,
                      const DocumentsNode& documents) {
  return std::make_unique<DocumentsOperator>(context, documents);
}

OperatorPtr open_step(PlanContext& context, const PlanNode& /*node*/, const ValuesNode& values) {
  return std::make_unique<ValuesOperator>(context, values);
}

}  // namespace rankfold::detail
