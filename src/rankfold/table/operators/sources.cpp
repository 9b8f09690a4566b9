// The sources of rows other than a table's files: a corpus, lines, values that a query lists, rows
// that it uses more than once, and batches from Python.

#include "rankfold/checkpoint/checkpointed_variable.h"
#include "rankfold/columns/arrow/array_columns.h"
#include "rankfold/expression/evaluator.h"
#include "rankfold/formats/lines.h"
#include "rankfold/input/conclude.h"
#include "rankfold/input/read_format.h"
#include "rankfold/job/documents.h"
#include "rankfold/table/corpus/corpus_files.h"
#include "rankfold/table/operators/stored_rows.h"
#include "rankfold/text/unicode.h"

namespace rankfold::detail {
namespace {

// Makes batches of a text's records, and gives the rows that are rejected to the shard.
class TextOperator : public Operator, RowOrigin {
 public:
  TextOperator(PlanContext& context, Input& input) : context_(context), input_(input) {}

  Input* streamed_input() const final { return &input_; }

 protected:
  void read(const Sniffer& format, Observer& observer,
            FunctionRef<void(ShardReader&, const Layout&, RowState)> read_shard) {
    prefix_ = std::exchange(context_.next_pass, {}).prefix;
    const auto read_one = [&](ShardReader& shard, const Layout& layout, RowState state) {
      read_shard(*(shard_ = &shard), layout, state);
    };
    read_shards(input_, format, observer, read_one, prefix_);
  }

  Batch empty_batch(std::size_t rows) {
    return {rows, std::vector<ColumnPtr>(context_.plan.columns.size()), this};
  }

  void hand_over(const Batch& batch, VisitBatch visit) {
    visit(batch);
    std::ranges::stable_sort(faults_, {}, &RowFault::row);
    for (const RowFault& fault : std::exchange(faults_, {})) {
      if (fault.row > last_wanted_) break;
      const auto describe = [&] { return place_of(fault.row) + ": " + fault.reason; };
      if (!fault.can_be_skipped) throw Error(describe());
      shard_->owner().reject(describe);
    }
    if (prefix_ != nullptr) prefix_->count(batch.rows, *shard_);
  }

  PlanContext& context_;
  Input& input_;
  PrefixPass* prefix_ = nullptr;
  ShardReader* shard_ = nullptr;

 private:
  void reject(RowFault fault) final { faults_.push_back(std::move(fault)); }
  void stop_after(std::uint32_t row) final {
    last_wanted_ = row;
    shard_->stop();
  }

  RowFaults faults_;
  std::uint32_t last_wanted_ = UINT32_MAX;
};

class DocumentsOperator final : public TextOperator {
 public:
  DocumentsOperator(PlanContext& context, const DocumentsNode& documents, bool gives_ids)
      : TextOperator(context, *documents.input),
        node_(documents),
        records_(documents.format, documents.has_lines) {
    TextFormat format = documents.format;
    if (documents.is_corpus) format.document_per_line = gives_ids && !format.file_is_one_record;
    reader_ = open_documents(context.engine, input_, format, Grain::record);
  }

  bool can_repeat() const override {
    return node_.is_corpus && !input_.facts().has_pipe && context_.engine.journal == nullptr;
  }

  void run(Observer& observer, VisitBatch visit) override {
    const CheckpointedVariable of_documents(context_.engine, reader_->found, std::plus{});
    const CheckpointedVariable of_tables(context_.engine, reader_->table.request.found,
                                         std::plus{});
    read(*reader_, observer, [&](ShardReader& shard, const Layout& layout, RowState state) {
      reader_->read(shard, layout, state, [&](const TextRecord& record) {
        if (shard.is_stopped() || (node_.is_corpus && !records_.admits(record, shard))) return;
        if (node_.has_lines) {
          const std::string_view end = line_end_after(record.text, shard.view());
          line_ends_.push_back(end.empty() ? "\n" : end);
        }
        ids_.add(record.id);
        texts_.add(record.text);
        if (texts_.is_full(rows_in_batch(2))) flush(visit);
      });
      flush(visit);
    });
    if (prefix_ == nullptr)
      context_.after_pass = [&input = input_, reader = reader_] {
        detail::conclude(input, *reader);
      };
  }

 private:
  std::string place_of(std::size_t row) override {
    return shard_->name() + ": in the document " + excerpt(ids_of_batch_->texts()[row]);
  }

  void flush(VisitBatch visit) {
    Batch batch = empty_batch(ids_.size());
    if (batch.rows == 0) return;
    const RowCodec codec({RowCodec::Kind::bare_bytes});
    ids_of_batch_ = batch.columns[node_.columns[0]] = codec.decode(ids_.take())[0];
    batch.columns[node_.columns[1]] = codec.decode(texts_.take())[0];
    batch.columns[node_.columns[2]] = node_.has_lines
                                          ? codec.decode(line_ends_)[0]
                                          : repeated(column_of(shard_->name()), batch.rows);
    line_ends_.clear();
    hand_over(batch, visit);
  }

  const DocumentsNode& node_;
  CorpusRecords records_;
  std::shared_ptr<DocumentReader> reader_;
  std::vector<std::string_view> line_ends_;
  HeldStrings ids_;
  HeldStrings texts_;
  ColumnPtr ids_of_batch_;
};

class LinesOperator final : public TextOperator {
 public:
  LinesOperator(PlanContext& context, const LinesNode& lines)
      : TextOperator(context, *lines.input), column_(lines.line) {}

  void run(Observer& observer, VisitBatch visit) override {
    read(Sniffer(), observer, [&](ShardReader& shard, const Layout&, RowState) {
      if (!skip_to_start(shard, Cut::lines)) return;
      for_each_block(shard, Cut::lines, [&](std::string_view block) {
        const bool is_valid = is_utf8(block);
        for_each_line(block, [&](std::string_view line) {
          if (!is_valid && !is_utf8(line)) {
            flush(visit);
            if (!shard.is_stopped())
              shard.reject(line.data(), "it is not UTF-8; name the file's encoding");
            return;
          }
          lines_.push_back(line);
          if (lines_.size() == rows_in_batch(1)) flush(visit);
        });
        flush(visit);
      });
    });
  }

 private:
  std::string place_of(std::size_t row) override { return shard_->place_of(lines_[row].data()); }

  void flush(VisitBatch visit) {
    if (!lines_.empty() && !shard_->is_stopped()) {
      Batch batch = empty_batch(lines_.size());
      batch.columns[column_] = RowCodec({RowCodec::Kind::bare_bytes}).decode(lines_)[0];
      shard_->records += batch.rows;
      hand_over(batch, visit);
    }
    lines_.clear();
  }

  ColumnId column_;
  std::vector<std::string_view> lines_;
};

class BatchesOperator final : public Operator {
 public:
  BatchesOperator(PlanContext& context, const BatchesNode& batches)
      : context_(context), node_(batches) {}

  void run(Observer& observer, VisitBatch visit) override {
    const std::size_t step = rows_in_batch(node_.columns.size());
    node_.messages->own(Order::any)
        .scan(Spool::Reader::keep, observer, [&](const EncodedPair& pair) {
          const ArrowNode record = parse_message(pair.value);
          for (std::size_t first = 0; first < record.length; first += step) {
            Batch batch{std::min<std::size_t>(step, record.length - first),
                        std::vector<ColumnPtr>(context_.plan.columns.size())};
            for (const auto& [id, spec] : node_.columns)
              batch.columns[id] = member_column(record, spec, first, batch.rows);
            visit(batch);
          }
        });
  }
  bool can_repeat() const override { return true; }

 private:
  PlanContext& context_;
  const BatchesNode& node_;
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

OperatorPtr open_step(PlanContext& context, const PlanNode& node, const DocumentsNode& documents) {
  return std::make_unique<DocumentsOperator>(
      context, documents, std::ranges::binary_search(node.outputs, documents.columns[0]));
}

OperatorPtr open_step(PlanContext& context, const PlanNode& /*node*/, const LinesNode& lines) {
  return std::make_unique<LinesOperator>(context, lines);
}

OperatorPtr open_step(PlanContext& context, const PlanNode& /*node*/, const BatchesNode& batches) {
  return std::make_unique<BatchesOperator>(context, batches);
}

OperatorPtr open_step(PlanContext& context, const PlanNode& /*node*/, const ValuesNode& values) {
  return std::make_unique<ValuesOperator>(context, values);
}

}  // namespace rankfold::detail
