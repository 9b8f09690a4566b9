// The shuffle: a pipelined MPI_Alltoallv in rounds of bounded size, which overlaps with the map. A
// slow rank does not stop the others, whose send buffers queue and may spill.

#include "rankfold/engine/shuffle.h"

#include <numeric>

#include "rankfold/base/raw_bytes.h"
#include "rankfold/comm/agreement.h"
#include "rankfold/memory/shares.h"

namespace rankfold::detail {
namespace {

constexpr std::size_t bytes_between_looks = 64 * kib;

// Through a grid, a chunk travels as a pair whose key is its receiver's row.
constexpr std::size_t row_bytes = sizeof(std::uint32_t);

std::string_view frame_of(Bytes& buffer, std::size_t row, std::size_t chunk_bytes) {
  buffer.clear();
  buffer.append_varint(row_bytes);
  buffer.append_varint(chunk_bytes);
  buffer.append_fixed(static_cast<std::uint32_t>(row));
  return buffer.view();
}

}  // namespace

Shuffle::Shuffle(Engine& engine, Deliver deliver, Accounting accounting)
    : engine_(engine),
      deliver_([&engine, deliver = std::move(deliver)](std::string_view items) {
        const auto local = engine.comm.agreement().forbid_collectives();
        deliver(items);
      }),
      accounting_(accounting),
      buffers_(engine.pool, shares::rounds_in_shuffle * engine.round_bytes),
      send_buffer_bytes_(engine.grid ? (engine.round_bytes + 1) / 2 : engine.round_bytes),
      rounds_(std::make_shared<Rounds>(engine.comm, engine.grid, send_buffer_bytes_)),
      staged_(engine.comm.ranks()) {}

void Shuffle::look(std::size_t last_item_bytes) {
  if (staged_bytes_ >= send_buffer_bytes_) {
    engine_.check_pair_size(last_item_bytes);
    pack();
  }
  next_look_ = std::min(staged_bytes_ + bytes_between_looks, send_buffer_bytes_);
  advance();
}

void Shuffle::pack() {
  Report& report = engine_.report;
  Bytes& own = staged_[static_cast<std::size_t>(engine_.comm.rank())];
  const std::size_t departing = staged_bytes_ - own.size();
  if (accounting_ == Accounting::on) {
    report.counter("pairs_shuffled") += items_;
    report.counter("bytes_shuffled") += staged_bytes_;
    report.counter("bytes_sent") += departing;
  }
  items_ = staged_bytes_ = 0;
  if (!own.empty()) deliver_(own.view());
  own.clear();

  if (departing > 0 && !engine_.comm.agreement().is_failing()) {
    Spool& send_buffer = send_buffers_[0].emplace_back(engine_.pool);
    if (engine_.grid) {
      pack_by_column(send_buffer);
    } else {
      std::vector<std::uint64_t> sizes(staged_.size());
      std::ranges::transform(staged_, sizes.begin(), &Bytes::size);
      send_buffer.append(bytes_of(sizes.data(), sizes.size()));
      for (const Bytes& chunk : staged_) send_buffer.append(chunk.view());
    }
    send_buffer.seal();
  }
  std::size_t held = 0;
  for (Bytes& chunk : staged_) {
    chunk.clear();
    held += chunk.capacity();
  }
  if (held > 3 * send_buffer_bytes_) std::ranges::generate(staged_, [] { return Bytes(); });
}

void Shuffle::pack_by_column(Spool& send_buffer) const {
  const Grid& grid = *engine_.grid;
  Bytes frame;
  const auto for_each_part = [&](auto visit) {
    for (std::size_t column = 0; column < grid.width(); ++column) {
      for (std::size_t row = 0; row < grid.height(column); ++row) {
        const std::string_view chunk = staged_[grid.rank_at(row, column)].view();
        if (chunk.empty()) continue;
        visit(column, frame_of(frame, row, chunk.size()));
        visit(column, chunk);
      }
    }
  };
  std::vector<std::uint64_t> sizes(grid.row_peers());
  for_each_part([&](std::size_t column, std::string_view bytes) { sizes[column] += bytes.size(); });
  send_buffer.append(bytes_of(sizes.data(), sizes.size()));
  for_each_part([&](std::size_t, std::string_view bytes) { send_buffer.append(bytes); });
}

void Shuffle::relay(ExchangePhase& row) {
  std::vector<std::vector<std::string_view>> frames(engine_.grid->column_peers());
  std::vector<std::uint64_t> sizes(frames.size());
  row.for_each_arrived([&](std::string_view chunks) {
    for_each_pair(chunks, [&](const EncodedPair& chunk) {
      const auto to = load<std::uint32_t>(chunk.key.data());
      frames[to].push_back(chunk.whole);
      sizes[to] += chunk.whole.size();
    });
  });
  if (std::ranges::max(sizes) > 0) {
    Spool& send_buffer = send_buffers_[1].emplace_back(engine_.pool);
    send_buffer.append(bytes_of(sizes.data(), sizes.size()));
    for (const auto& of_row : frames) {
      for (const std::string_view frame : of_row) send_buffer.append(frame);
    }
    send_buffer.seal();
  }
}

Shuffle::Backlog Shuffle::load_phases() {
  Backlog backlog = nothing;
  for (auto queue = send_buffers_.begin(); ExchangePhase & phase : rounds_->phases()) {
    if (phase.is_free() && !queue->empty()) {
      {
        std::vector<std::uint64_t> sizes(phase.peers());
        Spool::Reader send_buffer(queue->front(), Spool::Reader::drain);
        send_buffer.copy_to(reinterpret_cast<char*>(sizes.data()), sizes.size() * sizeof sizes[0]);
        send_buffer.copy_to(phase.load(sizes), std::reduce(sizes.begin(), sizes.end()));
      }
      queue->pop_front();
    }
    backlog =
        std::max(backlog, queue->empty() ? (phase.is_free() ? nothing : one_send_buffer) : more);
    ++queue;
  }
  return backlog;
}

void Shuffle::take_arrived() {
  consumed_ = 0;
  ++engine_.report.counter("rounds");
  std::deque<ExchangePhase>& phases = rounds_->phases();
  const auto start = Clock::now();
  if (engine_.grid) relay(phases[0]);
  phases.back().for_each_arrived([&](std::string_view chunks) {
    if (!engine_.grid) return deliver_(chunks);
    for_each_pair(chunks, [&](const EncodedPair& chunk) { deliver_(chunk.value); });
  });
  engine_.report.seconds("exchange") += seconds_since(start);
}

void Shuffle::consumed(std::size_t bytes) {
  consumed_ += bytes;
  advance();
}

void Shuffle::advance() {
  engine_.comm.poll();
  if (!rounds_->has_begun()) {
    const Backlog backlog = load_phases();
    if (backlog == nothing && !is_urgent_ && consumed_ < engine_.round_bytes) return;
    rounds_->begin({backlog, 1});
  }
  const auto result = rounds_->advance();
  if (!result) return;
  is_urgent_ = (*result)[0] == more;
  take_arrived();
}

void Shuffle::drain() {
  pack();
  for (std::optional<Agreement::Payload> result; result != Agreement::Payload{};) {
    if (!rounds_->has_begun()) rounds_->begin({load_phases(), 0});
    engine_.comm.agreement().wait_until([&] { return (result = rounds_->advance()).has_value(); });
    take_arrived();
  }
  is_urgent_ = false;
}

void Shuffle::finish() {
  drain();
  rounds_.reset();
  staged_.clear();
  buffers_.resize(0);
}

}  // namespace rankfold::detail
