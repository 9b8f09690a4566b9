// The window operator. It sorts the rows, and then takes a block at a time: it finds each row's
// partition and peers, from those the frames, and from those the functions' values.

#include "rankfold/columns/sort_key.h"
#include "rankfold/engine/sort/sample_sort.h"
#include "rankfold/table/operators/window/frame_aggregator.h"
#include "rankfold/table/operators/window/partition_top_filter.h"

namespace rankfold::detail {
namespace {

using WindowKind = WindowNode::WindowCall::Kind;
using EdgeKind = WindowNode::FrameEdge::Kind;

bool has_edge_by_value(const WindowNode::WindowCall& call) {
  return std::ranges::count(call.frame, EdgeKind::value, &WindowNode::FrameEdge::kind) > 0;
}

ColumnIds columns_to_sort(const PlanNode& node, const WindowNode& window) {
  std::set<ColumnId> ids(node.outputs.begin(), node.outputs.end());
  for (const auto& call : window.calls) {
    ids.erase(call.output);
    if (call.input) ids.insert(*call.input);
    for (const auto& edge : call.frame) {
      if (edge.kind == EdgeKind::value) ids.insert(edge.value);
    }
  }
  return {ids.begin(), ids.end()};
}

class WindowEvaluator {
 public:
  WindowEvaluator(const WindowNode& window, const Schema& columns, SortedRows& rows)
      : window_(window),
        columns_(columns),
        rows_(rows),
        aggregators_(window.calls.size()),
        cursors_(window.calls.size()) {
    for (std::size_t i = 0; i < window.calls.size(); ++i) {
      const WindowNode::WindowCall& call = window.calls[i];
      if (call.kind < WindowKind::sum || call.kind > WindowKind::least) continue;
      aggregators_[i] = FrameAggregator::open(rows, call, columns[call.output]);
      aggregators_[i]->place_in_gaps = i;
    }
  }

  // Collective.
  void fetch_rows_of_other_ranks() {
    if (std::ranges::none_of(
            window_.calls, [](const auto& call) { return call.input || has_edge_by_value(call); }))
      return;
    SortedRows::WantedRows wanted;
    for (const auto& call :
         std::span(window_.calls).first(rows_.pieces().empty() ? 0 : window_.calls.size())) {
      for (const auto& edge : call.frame) {
        if (edge.kind == EdgeKind::rows)
          wanted.positions.emplace_back(moved(rows_.own_start(), edge.rows - 1),
                                        moved(rows_.own_end(), edge.rows + 1));
        if (edge.kind != EdgeKind::value) continue;
        const std::string least(sought_keys(*rows_.block(0), edge)->texts().front());
        wanted.keys.emplace_back(
            least, sought_keys(*rows_.block(rows_.pieces().size() - 1), edge)->texts().back());
      }
    }
    rows_.fetch(std::move(wanted), [this](std::uint64_t start, std::uint64_t end) {
      std::vector<std::string> all;
      for (const auto& aggregator : aggregators_)
        all.push_back(aggregator ? aggregator->encoded({start, end}) : "");
      return all;
    });
  }

  // For this rank's blocks, in order. It is valid until the next call.
  Batch evaluate(std::size_t piece) {
    in_use_ = {rows_.block(piece)};
    const SortedRows::DecodedBlock& block = *in_use_[0];
    find_groups(block, rows_.pieces()[piece]);
    Batch batch = block.rows;
    for (std::size_t i = 0; i < window_.calls.size(); ++i) {
      const WindowNode::WindowCall& call = window_.calls[i];
      if (call.kind >= WindowKind::count) find_frames(block, call, cursors_[i]);
      batch.columns[call.output] = aggregators_[i] ? aggregators_[i]->over(frames_)
                                   : call.input    ? values_at_edges(call)
                                                   : numbers(block, call.kind);
    }
    return batch;
  }

 private:
  static std::uint64_t moved(std::uint64_t position, std::int64_t rows) {
    return static_cast<std::uint64_t>(
        std::max<std::int64_t>(static_cast<std::int64_t>(position) + rows, 0));
  }

  void find_groups(const SortedRows::DecodedBlock& block, const SortedRows::Piece& piece) {
    const std::size_t count = block.starts.size();
    for (const std::size_t level : {SortedRows::partition, SortedRows::peers}) {
      std::vector<Frame>& groups = groups_.at(level);
      std::uint64_t start =
          groups.empty() ? rows_.starts_of_first_row().at(level) : groups.back().start;
      groups.resize(count);
      for (std::size_t row = 0; row < count; ++row)
        groups[row].start = start = block.starts[row] <= level ? block.start + row : start;
      for (std::uint64_t row = count, end = piece.next_starts.at(level); row-- > 0;) {
        groups[row].end = end;
        end = block.starts[row] <= level ? block.start + row : end;
      }
    }
    std::uint64_t rank =
        dense_ranks_.empty() ? rows_.dense_rank_of_first_row() : dense_ranks_.back();
    dense_ranks_.clear();
    for (const std::uint8_t level : block.starts)
      dense_ranks_.push_back(
          rank = level == SortedRows::partition ? 1 : rank + (level == SortedRows::peers ? 1 : 0));
  }

  ColumnPtr sought_keys(const SortedRows::DecodedBlock& block,
                        const WindowNode::FrameEdge& edge) const {
    const KeyColumn values{.values = block.rows.columns[edge.value],
                           .descends = window_.order[0].descends,
                           .nulls_first = window_.order[0].nulls_first};
    TextBuilder keys(block.keys.size());
    for (std::size_t row = 0; row < block.keys.size(); ++row) {
      keys.add_written([&](Bytes& out) {
        out.append(block.keys[row][SortedRows::partition]);
        append_sort_key(out, values, row);
      });
    }
    return keys.finish();
  }

  // Moves on to the first row whose key is at least `key`, or for an end past it. No such row is in
  // a gap.
  void seek(std::uint64_t& cursor, std::string_view key, bool is_end, Frame partition) {
    for (cursor = std::max(cursor, partition.start); cursor < partition.end; ++cursor) {
      const std::size_t number = rows_.piece_at(cursor);
      if (const SortedRows::Piece& piece = rows_.pieces()[number]; piece.bytes == 0) {
        cursor = piece.end - 1;
        continue;
      }
      const SortedRows::DecodedBlock& block = *rows_.block(number);
      const int order = block.keys[cursor - block.start][SortedRows::peers].compare(key);
      if (order > 0 || (order == 0 && !is_end)) return;
    }
  }

  void find_frames(const SortedRows::DecodedBlock& block, const WindowNode::WindowCall& call,
                   std::array<std::uint64_t, 2>& cursors) {
    const std::vector<Frame>& partitions = groups_[SortedRows::partition];
    frames_.resize(partitions.size());
    for (const bool is_end : {false, true}) {
      const WindowNode::FrameEdge& edge = call.frame.at(is_end ? 1 : 0);
      const auto side = is_end ? &Frame::end : &Frame::start;
      const ColumnPtr keys = edge.kind == EdgeKind::value ? sought_keys(block, edge) : nullptr;
      std::uint64_t& cursor = cursors.at(is_end ? 1 : 0);
      for (std::size_t row = 0; row < frames_.size(); ++row) {
        if (keys) seek(cursor, keys->texts()[row], is_end, partitions[row]);
        frames_[row].*side =
            keys ? cursor
            : edge.kind == EdgeKind::rows
                ? std::clamp(moved(block.start + row + (is_end ? 1 : 0), edge.rows),
                             partitions[row].start, partitions[row].end)
                : groups_[edge.kind == EdgeKind::peers ? SortedRows::peers : SortedRows::partition]
                         [row].*
                      side;
      }
    }
  }

  ColumnPtr numbers(const SortedRows::DecodedBlock& block, WindowKind kind) const {
    const auto results = std::make_shared<Column>(Physical::int64, block.starts.size());
    for (std::size_t row = 0; row < results->size(); ++row) {
      const std::uint64_t position =
          kind == WindowKind::rank ? groups_[SortedRows::peers][row].start : block.start + row;
      results->values<std::uint64_t>()[row] =
          kind == WindowKind::dense_rank ? dense_ranks_[row]
          : kind == WindowKind::count
              ? std::max(frames_[row].end, frames_[row].start) - frames_[row].start
              : position - groups_[SortedRows::partition][row].start + 1;
    }
    return results;
  }

  ColumnPtr values_at_edges(const WindowNode::WindowCall& call) {
    std::vector<ColumnPart> parts;
    std::vector<std::uint32_t> within;
    const auto end_part = [&] {
      if (!within.empty())
        parts.back().values =
            take(in_use_.back()->rows.columns[call.input.value()], std::exchange(within, {}));
    };
    for (std::uint32_t row = 0; row < frames_.size(); ++row) {
      if (frames_[row].is_empty()) continue;
      const std::uint64_t position =
          call.kind == WindowKind::first ? frames_[row].start : frames_[row].end - 1;
      if (parts.empty() || position - in_use_.back()->start >= in_use_.back()->starts.size()) {
        end_part();
        in_use_.push_back(rows_.block(rows_.piece_at(position)));
        parts.emplace_back();
      }
      parts.back().rows.push_back(row);
      within.push_back(static_cast<std::uint32_t>(position - in_use_.back()->start));
    }
    end_part();
    return merged(std::move(parts), columns_[call.output].physical(), frames_.size());
  }

  const WindowNode& window_;
  const Schema& columns_;
  SortedRows& rows_;
  std::vector<std::unique_ptr<FrameAggregator>> aggregators_;  // by call
  std::vector<std::array<std::uint64_t, 2>> cursors_;

  // Of the current block.
  std::vector<SortedRows::BlockPtr> in_use_;
  std::array<std::vector<Frame>, SortedRows::levels> groups_;
  std::vector<std::uint64_t> dense_ranks_;
  std::vector<Frame> frames_;
};

class WindowOperator final : public Operator {
 public:
  WindowOperator(PlanContext& context, const PlanNode& node, const WindowNode& window)
      : context_(context),
        outputs_(node.outputs),
        window_(window),
        layout_(context.plan.columns, columns_to_sort(node, window)) {
    OperatorPtr input = open(context, node.inputs[0]);
    const bool may_be_saved = context.engine.journal != nullptr;
    std::optional<PartitionTopFilter> filter;
    if (window.top && window.top->second <= PartitionTopFilter::most_count)
      filter.emplace(context.engine, window.top->second);
    Bytes key;
    Bytes value;
    const auto add = [&](const Batch& batch, LocalPairs& out) {
      const ColumnPtr partitions = encode_keys(batch, window.partition);
      const ColumnPtr orders = encode_keys(batch, window.order);
      const ColumnPtr ties =
          window.tie_breaker ? encode_keys(batch, {{.values = window.tie_breaker}}) : nullptr;
      const std::vector<std::uint32_t> rows =
          filter ? filter->contenders(*partitions, *orders) : all_rows(batch.rows);
      visit_rows(batch, rows, layout_.ids(), [&](const Batch& kept) {
        const ColumnPtr values = layout_.encode(kept);
        for (std::size_t i = 0; i < rows.size(); ++i) {
          key.clear();
          value.clear();
          for (const Column* const part : {partitions.get(), orders.get()}) {
            key.append(part->texts()[rows[i]]);
            value.append_varint(key.size());
          }
          if (ties) key.append(ties->texts()[rows[i]]);
          append_segment(key, out, may_be_saved);
          value.append(values->texts()[i]);
          out.add_raw(key.view(), value.view());
        }
      });
    };
    records_ = collect(context, std::move(input), {.add = add, .loading = Loading::renumbered});
  }

  void run(Observer& observer, VisitBatch visit) override {
    Engine& engine = context_.engine;
    const Phase phase(engine.report, "sort");
    std::unique_ptr<Sorter> sorter =
        sample_sort(std::exchange(records_, nullptr)->own(Order::any), nothing_together);
    SortedRows rows(engine, *sorter, layout_,
                    std::ranges::any_of(window_.calls, has_edge_by_value));
    sorter.reset();
    WindowEvaluator evaluator(window_, context_.plan.columns, rows);
    evaluator.fetch_rows_of_other_ranks();

    const auto local = engine.comm.agreement().forbid_collectives();
    observer.start_segment(static_cast<std::uint32_t>(engine.comm.rank()));
    for (std::uint64_t position = rows.own_start(); position < rows.own_end();) {
      const Batch batch = evaluator.evaluate(rows.piece_at(position));
      position += batch.rows;
      std::vector<std::uint32_t> kept = all_rows(batch.rows);
      if (const auto& top = window_.top)
        std::erase_if(kept, [&](std::uint32_t row) {
          return std::cmp_greater(batch.columns[top->first]->integers()[row], top->second);
        });
      visit_rows(batch, kept, outputs_,
                 [&](const Batch& some) { splitter_.split(some, outputs_, visit); });
      engine.comm.poll();
    }
  }

  std::size_t memory_held() const override { return context_.engine.pool.share(shares::sorter); }

 private:
  PlanContext& context_;
  const ColumnIds& outputs_;
  const WindowNode& window_;
  RowLayout layout_;
  std::shared_ptr<Pairs> records_;
  BatchSplitter splitter_;
};

}  // namespace

OperatorPtr open_step(PlanContext& context, const PlanNode& node, const WindowNode& window) {
  return std::make_unique<WindowOperator>(context, node, window);
}

}  // namespace rankfold::detail
