#include "rankfold/engine/shuffle.h"

#include <numeric>

#include "rankfold/base/raw_bytes.h"
#include "rankfold/comm/agreement.h"
#include "rankfold/memory/shares.h"

namespace rankfold::detail {

Shuffle::Shuffle(Engine& engine, Deliver deliver)
    : engine_(engine),
      deliver_([&engine, deliver = std::move(deliver)](std::string_view items) {
        const auto local = engine.comm.agreement().forbid_collectives();
        deliver(items);
      }),
      buffers_(engine.pool, shares::rounds_in_shuffle * engine.round_bytes),
      exchange_(engine.comm, engine.round_bytes),
      staged_(engine.comm.ranks()) {}

void Shuffle::pack() {
  Report& report = engine_.report;
  Bytes& own = staged_[static_cast<std::size_t>(engine_.comm.rank())];
  const std::size_t departing = staged_bytes_ - own.size();
  report.counter("pairs_shuffled") += items_;
  report.counter("bytes_shuffled") += staged_bytes_;
  items_ = staged_bytes_ = 0;
  report.counter("bytes_sent") += departing;
  if (!own.empty()) deliver_(own.view());
  own.clear();

  if (departing > 0) {
    Spool& parcel = parcels_.emplace_back(engine_.pool);
    for (const Bytes& chunk : staged_) {
      const std::uint64_t size = chunk.size();
      parcel.append(bytes_of(&size));
    }
    for (const Bytes& chunk : staged_) parcel.append(chunk.view());
    parcel.seal();
  }
  std::size_t held = 0;
  for (Bytes& chunk : staged_) {
    chunk.clear();
    held += chunk.capacity();
  }
  if (held > 3 * engine_.round_bytes) std::ranges::generate(staged_, [] { return Bytes(); });
}

void Shuffle::consumed(std::size_t bytes) {
  consumed_ += bytes;
  advance();
}

void Shuffle::advance() {
  engine_.comm.poll();
  Agreement& agreement = engine_.comm.agreement();
  const auto within_the_job = agreement.allow_collectives();
  if (!voting_) {
    if (parcels_.empty() && consumed_ < engine_.round_bytes) return;
    agreement.open_vote("a round", {parcels_.size(), 1});
    voting_ = true;
  }
  if (const auto result = agreement.poll_vote()) run_rounds((*result)[0]);
}

void Shuffle::finish() {
  pack();
  for (bool more_to_come = true; more_to_come;) {
    if (!voting_) engine_.comm.agreement().open_vote("a round", {parcels_.size(), 0});
    const Agreement::Ballot result = engine_.comm.agreement().await_vote();
    run_rounds(result[0]);
    more_to_come = result[1] != 0;
  }
  outgoing_ = Bytes();
  staged_.clear();
  buffers_.resize(0);
}

void Shuffle::run_rounds(std::uint64_t count) {
  voting_ = false;
  consumed_ = 0;
  const auto start = Clock::now();
  for (; count > 0; --count) {
    std::vector<std::uint64_t> sizes(staged_.size());
    outgoing_.clear();
    if (!parcels_.empty()) {
      {
        Spool::Reader parcel(parcels_.front(), Spool::Reader::drain);
        parcel.copy_to(reinterpret_cast<char*>(sizes.data()), sizes.size() * sizeof sizes[0]);
        while (!parcel.done()) outgoing_.append(parcel.take_some());
      }
      parcels_.pop_front();
    }
    exchange_.run(outgoing_.view(), sizes, deliver_);
    if (outgoing_.capacity() > 3 * engine_.round_bytes) outgoing_ = Bytes();
  }
  engine_.report.seconds("exchange") += seconds_since(start);
}

}  // namespace rankfold::detail
