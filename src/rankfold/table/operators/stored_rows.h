#pragma once

// Rows between pipelines: pairs whose values are the rows, as a RowCodec writes them.

#include "rankfold/checkpoint/stage_run.h"
#include "rankfold/columns/row_codec.h"
#include "rankfold/engine/sort/sorter.h"
#include "rankfold/table/operators/operator.h"

namespace rankfold::detail {

// Some of a plan's columns.
class RowLayout {
 public:
  RowLayout(const Schema& columns, ColumnIds ids);

  const ColumnIds& ids() const { return ids_; }
  ColumnPtr encode(const Batch& batch) const {
    return codec_.encode(columns_of(batch, ids_), batch.rows);
  }
  void decode(std::span<const std::string_view> rows, Batch& into) const;
  Batch empty_batch(std::size_t rows) const { return {rows, std::vector<ColumnPtr>(width_)}; }

 private:
  ColumnIds ids_;
  std::size_t width_;
  RowCodec codec_;
};

// So many rows of so many columns make a batch that stays in the cache.
inline std::size_t rows_in_batch(std::size_t columns) {
  return std::clamp<std::size_t>((1 << 16) / (columns + 1), 1, 2048);
}

// Copies of some byte strings, since those that a spool or a sorter gives last only until the next.
class HeldStrings {
 public:
  void add(std::string_view bytes) {
    bytes_.append(bytes);
    ends_.push_back(bytes_.size());
  }
  std::size_t size() const { return ends_.size(); }
  bool is_full(std::size_t most) const { return size() >= most || bytes_.size() >= 256 * kib; }
  std::span<std::string_view> take();  // valid until the next add()

 private:
  Bytes bytes_;
  std::vector<std::size_t> ends_;
  std::vector<std::string_view> views_;
};

// Makes batches of encoded rows. It must be told of their segments.
class RowDecoder final : public Observer {
 public:
  RowDecoder(const RowLayout& layout, Observer& next, VisitBatch visit,
             std::optional<ColumnId> for_keys = std::nullopt)
      : layout_(layout),
        next_(next),
        visit_(visit),
        for_keys_(for_keys),
        most_rows_(rows_in_batch(layout.ids().size())) {}

  void add(const EncodedPair& pair) {
    if (for_keys_) keys_.add(pair.key);
    rows_.add(pair.value);
    if (rows_.is_full(most_rows_) || keys_.is_full(most_rows_)) flush();
  }
  void flush();
  void start_segment(std::uint32_t number) override;
  void consumed(std::size_t bytes) override { next_.consumed(bytes); }

 private:
  const RowLayout& layout_;
  Observer& next_;
  VisitBatch visit_;
  std::optional<ColumnId> for_keys_;
  std::size_t most_rows_;
  HeldStrings keys_;
  HeldStrings rows_;
};

// What a stage makes of its input's batches. At a barrier, and at the end, `flush` adds what it has
// held back.
struct RowCollector {
  FunctionRef<void(const Batch&, LocalPairs&)> add;
  std::function<void(LocalPairs&)> flush = [](LocalPairs&) {};
  Loading loading = Loading::evenly;
};

// Sorting is stable on each rank, so a key that ends in its segment keeps ties in order. A stage
// with such keys needs Loading::renumbered.
inline void append_segment(Bytes& key, const LocalPairs& out, bool may_be_saved) {
  may_be_saved ? append_big_endian(key, out.segment(), sizeof(std::uint32_t))
               : append_key<std::uint32_t>(key, out.segment());
}

// These three are collective, and are a stage. In the first, `make` runs the input.
std::shared_ptr<Pairs> run_pipeline(
    PlanContext& context, OperatorPtr input, const StageKind& kind,
    FunctionRef<std::unique_ptr<LocalPairs>(StageRun&, Operator&)> make);
std::shared_ptr<Pairs> collect(PlanContext& context, OperatorPtr input,
                               const RowCollector& collector);
std::shared_ptr<Pairs> store_rows(PlanContext& context, OperatorPtr input, const RowLayout& layout);

// Their keys become the column `for_keys`.
OperatorPtr read_stored(std::shared_ptr<Pairs> pairs, RowLayout layout,
                        std::optional<ColumnId> for_keys = std::nullopt);

// Collective. Sorts the records, which it uses up, and gives the first `limit`. `before` is shown
// this rank's share once its segment has started.
void visit_in_order(LocalPairs& records, std::uint64_t limit, Observer& observer,
                    FunctionRef<void(const EncodedPair&)> visit,
                    const std::function<void(const Sorter&)>& before = nullptr);

}  // namespace rankfold::detail
