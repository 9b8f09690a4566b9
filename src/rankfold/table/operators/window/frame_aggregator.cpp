// The states of sums and of minima, and the one method for both. frame_aggregator.h describes it.

#include "rankfold/table/operators/window/frame_aggregator.h"

#include <cmath>

namespace rankfold::detail {
namespace {

struct SumState {
  DecimalSum sum;
  std::uint64_t terms = 0;

  void add(const Column& values, std::size_t row) {
    if (values.is_null(row)) return;
    sum.add(values.decimal_at(row));
    ++terms;
  }
  void add(const SumState& other) {
    sum.add(other.sum);
    terms += other.terms;
  }
  void encode(Bytes& out) const {
    out.append_varint(terms);
    sum.encode(out);
  }
  void add_encoded(std::string_view bytes) {
    const char* at = bytes.data();
    terms += get_varint(at);
    sum.add_encoded(at);
  }
};

// Its values are never empty.
struct LeastState {
  std::string least;

  void add(const Column& values, std::size_t row) { add_encoded(values.texts()[row]); }
  void add(const LeastState& other) { add_encoded(other.least); }
  void encode(Bytes& out) const { out.append(least); }
  void add_encoded(std::string_view bytes) {
    if (!bytes.empty() && (least.empty() || bytes < least)) least = bytes;
  }
};

template <class State>
class PivotAggregator final : public FrameAggregator {
 public:
  PivotAggregator(SortedRows& rows, const WindowNode::WindowCall& call, const ColumnSpec& result)
      : rows_(rows),
        input_(call.input.value()),
        is_mean_(call.kind == WindowNode::WindowCall::Kind::mean),
        is_real_(result.type.id == TypeId::real) {}

  std::string encoded(Frame frame) override {
    State state;
    fold(state, frame.start, frame.end);
    Bytes bytes;
    state.encode(bytes);
    return std::string(bytes.view());
  }

  ColumnPtr over(std::span<const Frame> frames) override {
    std::vector<State> states;  // one for each run of equal frames
    std::vector<std::uint32_t> state_of(frames.size(), no_row);
    states.reserve(frames.size());
    for (std::size_t first = 0, end = 1; first < frames.size(); first = end++) {
      if (frames[first].is_empty()) continue;
      const std::uint64_t pivot = frames[first].end;
      while (end < frames.size() && frames[end].start < pivot) ++end;
      for (std::size_t i = first; i < end; ++i) {
        if (i == first || frames[i] != frames[i - 1]) states.emplace_back();
        state_of[i] = static_cast<std::uint32_t>(states.size() - 1);
      }
      State behind;
      for (std::uint64_t i = end, reached = pivot; i-- > first;) {
        if (i + 1 < end && state_of[i] == state_of[i + 1]) continue;
        fold(behind, frames[i].start, std::exchange(reached, frames[i].start));
        states[state_of[i]].add(behind);
      }
      State ahead;
      for (std::size_t i = first + 1; i < end; ++i) {
        if (state_of[i] == state_of[i - 1]) continue;
        fold(ahead, frames[i - 1].end, frames[i].end);
        states[state_of[i]].add(ahead);
      }
    }
    return take_or_null(results_of(states), state_of);
  }

 private:
  void fold(State& state, std::uint64_t start, std::uint64_t end) {
    while (start < end) {
      const std::size_t number = rows_.piece_at(start);
      const SortedRows::Piece& piece = rows_.pieces()[number];
      if (start == piece.start && end > piece.end) {
        const std::size_t last = rows_.piece_at(end - 1);
        fold_pieces(state, number, last);
        start = rows_.pieces()[last].start;
      } else {
        fold_within(state, number, start, std::min(end, piece.end));
        start = piece.end;
      }
    }
  }

  void fold_within(State& state, std::size_t number, std::uint64_t start, std::uint64_t end) {
    const SortedRows::Piece& piece = rows_.pieces()[number];
    if (piece.bytes == 0) {
      require(start == piece.start && end == piece.end, "no edge of a frame lies in a gap");
      return state.add_encoded(piece.aggregates.at(place_in_gaps));
    }
    if (!block_ || block_->start != piece.start) block_ = rows_.block(number);
    const Column& values = *block_->rows.columns[input_];
    for (std::size_t row = start - piece.start; row < end - piece.start; ++row)
      state.add(values, row);
  }

  void fold_pieces(State& state, std::size_t first, std::size_t end) {
    while (first < end) {
      const std::size_t count =
          std::min(std::bit_floor(end - first), first == 0 ? SIZE_MAX : first & (0 - first));
      state.add(of_pieces(first, count));
      first += count;
    }
  }

  // By positions, since copies from other ranks renumber the pieces.
  const State& of_pieces(std::size_t first, std::size_t count) {
    const std::pair range(rows_.pieces()[first].start, rows_.pieces()[first + count - 1].end);
    const auto [entry, is_new] = tree_.try_emplace(range);
    if (is_new && count == 1) fold_within(entry->second, first, range.first, range.second);
    for (std::size_t half = 0; is_new && count > 1 && half < 2; ++half)
      entry->second.add(of_pieces(first + half * count / 2, count / 2));
    return entry->second;
  }

  ColumnPtr results_of(const std::vector<LeastState>& states) const {
    TextBuilder results(states.size());
    for (const LeastState& state : states)
      state.least.empty() ? results.add_null() : results.add_copy(state.least);
    return results.finish();
  }

  ColumnPtr results_of(const std::vector<SumState>& states) const {
    const auto reals = std::make_shared<Column>(Physical::float64, is_real_ ? states.size() : 0);
    NumberBuilder exact(is_real_ ? 0 : states.size());
    for (std::size_t row = 0; const auto& [sum, terms] : states) {
      const auto nearest = [&, &total = sum, count = terms] {
        return total.divided_by(is_mean_ ? count : 1);
      };
      if (is_real_) {
        reals->values<double>()[row] = terms > 0 ? nearest() : 0;
        if (terms == 0) reals->set_null(row);
        ++row;
      } else if (terms == 0) {
        exact.add_null();
      } else {
        exact.add(is_mean_ ? Decimal{static_cast<Int128>(std::round(nearest() * 1e6)), 6}
                           : sum.exact_or_nearest());
      }
    }
    return is_real_ ? reals : exact.finish();
  }

  SortedRows& rows_;
  ColumnId input_;
  bool is_mean_;
  bool is_real_;
  SortedRows::BlockPtr block_;
  std::map<std::pair<std::uint64_t, std::uint64_t>, State> tree_;
};

}  // namespace

std::unique_ptr<FrameAggregator> FrameAggregator::open(SortedRows& rows,
                                                       const WindowNode::WindowCall& call,
                                                       const ColumnSpec& result) {
  if (call.kind == WindowNode::WindowCall::Kind::least)
    return std::make_unique<PivotAggregator<LeastState>>(rows, call, result);
  return std::make_unique<PivotAggregator<SumState>>(rows, call, result);
}

}  // namespace rankfold::detail
