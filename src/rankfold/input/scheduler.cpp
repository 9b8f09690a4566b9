#include "rankfold/input/scheduler.h"

#include <algorithm>
#include <numeric>

#include "rankfold/base/public/sizes.h"

namespace rankfold::detail {

// It outlives a failed pass, since a rank that reads on may still be waiting for an answer.
class Claims::Desk final : public Service {
 public:
  Desk(Comm& comm, std::vector<Lot> lots, Describe describe, Teams& teams, Breaks* breaks)
      : agreement_(comm.agreement()),
        mailbox_(comm.agreement().mailbox()),
        lots_(std::move(lots)),
        describe_(std::move(describe)),
        teams_(teams),
        breaks_(breaks),
        left_(lots_.size()),
        unfinished_(comm.ranks()),
        least_allowed_(comm.ranks()),
        taken_(comm.ranks()) {
    for (const Lot& lot : lots_) cost_left_ += lot.cost;
    if (breaks != nullptr ||
        std::ranges::any_of(lots_, [](const Lot& lot) { return lot.team > 1 || lot.is_pipe; }))
      return;
    for (std::size_t lot = 0; lot < lots_.size(); ++lot) {
      if (!lots_[lot].is_short) long_lots_.push_back(lot);
    }
    std::ranges::stable_sort(long_lots_, std::greater{},
                             [&](std::size_t lot) { return lots_[lot].cost; });
  }

  std::vector<Answer> open() {
    std::vector<Answer> first(unfinished_);
    const auto give = [&](int rank, std::vector<Claim> claims) {
      std::ranges::move(claims, std::back_inserter(first[static_cast<std::size_t>(rank)].claims));
    };
    if (teams_.size() == lots_.size() && std::ranges::none_of(teams_, &std::vector<int>::empty)) {
      for (std::size_t lot = 0; lot < lots_.size(); ++lot) {
        const Claim claim = hand_out(lot, teams_[lot]);
        for (const int rank : claim.team) give(rank, {claim});
      }
    } else {
      teams_.assign(lots_.size(), {});
      waiting_.resize(first.size());
      std::iota(waiting_.begin(), waiting_.end(), 0);
      answer(give);
      waiting_.clear();
    }
    for (Answer& of_rank : first) {
      of_rank.is_last = left_ == 0;
      of_rank.held_back = held_back_;
    }
    unfinished_ = left_ == 0 ? 0 : first.size();
    return first;
  }

  bool serve() override {
    while (unfinished_ > 0) {
      const auto letter = mailbox_.take(Topic::claim_wanted);
      if (!letter) break;
      waiting_.push_back(letter->from);
    }
    answer([&](int rank, std::vector<Claim> claims) {
      const bool is_last = claims.empty() || left_ == 0;
      if (is_last) --unfinished_;
      mailbox_.send(rank, Topic::claim,
                    encode_value(Answer{std::move(claims), is_last, is_slow(rank), held_back_}));
    });
    return unfinished_ > 0;
  }

  bool is_needed() const { return unfinished_ > 0; }
  void close() { left_ = 0; }

 private:
  using Give = FunctionRef<void(int rank, std::vector<Claim>)>;

  struct Taken {
    double cost = 0;
    std::size_t lots = 0;
  };

  bool is_taken(std::size_t lot) const { return !teams_[lot].empty(); }

  double share_of(int rank) const {
    return taken_[static_cast<std::size_t>(rank)].cost / cost_taken_;
  }
  bool is_slow(int rank) const { return share_of(rank) * static_cast<double>(taken_.size()) < 0.7; }

  Claim hand_out(std::size_t lot, const std::vector<int>& team) {
    teams_[lot] = team;
    --left_;
    cost_left_ -= lots_[lot].cost;
    cost_taken_ += lots_[lot].cost;
    for (const int rank : team) {
      const auto place = static_cast<std::size_t>(rank);
      least_allowed_[place] = lot + 1;
      taken_[place].cost += lots_[lot].cost / static_cast<double>(team.size());
      ++taken_[place].lots;
    }
    while (next_ < lots_.size() && is_taken(next_)) ++next_;
    hold_back_if_due();
    return {lots_[lot], team, describe_(lots_[lot])};
  }

  void hold_back_if_due() {
    if (breaks_ == nullptr || left_ == 0 || next_ == 0) return;
    const std::uint64_t all_bytes = lots_.back().bytes_before + lots_.back().bytes + 1;
    const std::uint64_t bytes = lots_[next_].bytes_before - lots_.front().bytes_before;
    if (!breaks_->is_due(next_, static_cast<double>(bytes) / static_cast<double>(all_bytes)))
      return;
    held_back_ = lots_[next_].first_shard;
    left_ = 0;
  }

  // The last lots are small, and rank 0 may be slow to answer. So a rank whose speed is known takes
  // several, up to a third of its share of the rest.
  void add_short_lots(int rank, std::vector<Claim>& claims) {
    if (taken_[static_cast<std::size_t>(rank)].lots < 4 || !claims.back().lot.is_short) return;
    double room =
        std::min(cost_left_ * share_of(rank) / 3, double{16 * mib}) - claims.back().lot.cost;
    while (room > 0 && left_ > 0) {
      const std::size_t lot = choose_for(rank);
      if (lot == lots_.size() || !lots_[lot].is_short) return;
      room -= lots_[lot].cost;
      claims.push_back(hand_out(lot, {rank}));
    }
  }

  // A long lot must not start so late that it ends last. The rank that takes it early can take none
  // of those before it afterwards, so rank 0 never does.
  std::size_t choose_for(int rank) {
    std::size_t lot = std::max(next_, least_allowed_[static_cast<std::size_t>(rank)]);
    while (lot < lots_.size() && is_taken(lot)) ++lot;
    while (!long_lots_.empty() && is_taken(long_lots_.front())) long_lots_.pop_front();
    if (rank == 0 || long_lots_.empty() || long_lots_.front() <= lot) return lot;
    const double cost = lots_[long_lots_.front()].cost;
    const bool is_urgent = cost > 1.5 * lots_[lot].cost &&
                           cost * static_cast<double>(least_allowed_.size()) >= cost_left_;
    return is_urgent ? long_lots_.front() : lot;
  }

  void answer(Give give) {
    if (!waiting_.empty()) hold_back_if_due();
    while (!waiting_.empty()) {
      const std::size_t lot = left_ == 0 ? lots_.size() : choose_for(waiting_.front());
      // A rank that has failed would never join a team.
      if (lot == lots_.size() ||
          (agreement_.is_failing() && (lots_[lot].team > 1 || lots_[lot].is_pipe))) {
        give(waiting_.front(), {});
        waiting_.pop_front();
        continue;
      }
      const auto leader = lots_[lot].is_pipe || lots_[lot].has_breaks
                              ? std::ranges::find(waiting_, 0)
                              : waiting_.begin();
      if (leader == waiting_.end() || waiting_.size() < lots_[lot].team) return;
      std::iter_swap(leader, waiting_.begin());
      const std::vector<int> team(waiting_.begin(), waiting_.begin() + lots_[lot].team);
      waiting_.erase(waiting_.begin(), waiting_.begin() + lots_[lot].team);
      std::vector<Claim> claims{hand_out(lot, team)};
      add_short_lots(team.front(), claims);
      for (const int rank : team) give(rank, claims);
    }
  }

  const Agreement& agreement_;
  Mailbox& mailbox_;
  std::vector<Lot> lots_;
  Describe describe_;
  Teams& teams_;
  Breaks* breaks_;
  std::optional<std::uint32_t> held_back_;
  std::size_t left_;
  std::size_t unfinished_;  // ranks
  std::vector<std::size_t> least_allowed_;
  std::vector<Taken> taken_;
  double cost_left_ = 0;
  double cost_taken_ = 0;
  std::size_t next_ = 0;
  std::deque<std::size_t> long_lots_;
  std::deque<int> waiting_;
};

Claims::Claims(Comm& comm, std::vector<Lot> lots, Describe describe, Teams& teams, Breaks* breaks)
    : comm_(comm) {
  if (comm.is_root())
    desk_ = std::make_shared<Desk>(comm, std::move(lots), std::move(describe), teams, breaks);
  accept(comm.scatter(desk_ ? desk_->open() : std::vector<Answer>()));
  if (desk_ && !has_all_) comm.agreement().add_service(desk_);
}

Claims::~Claims() {
  if (desk_) desk_->close();
}

void Claims::accept(Answer answer) {
  std::ranges::move(answer.claims, std::back_inserter(ready_));
  has_all_ = answer.is_last;
  held_back_ = answer.held_back;
  asks_ahead_ = !answer.is_slow;
  has_asked_ = false;
}

void Claims::ask() {
  if (has_all_ || has_asked_) return;
  comm_.agreement().mailbox().send(0, Topic::claim_wanted);
  has_asked_ = true;
}

std::optional<Claim> Claims::next(Listener& listener) {
  if (ready_.empty() && !has_all_) {
    ask();
    std::optional<Letter> letter;
    wait_for_letter(comm_, listener, [&] {
      return (letter = comm_.agreement().mailbox().take(Topic::claim)).has_value();
    });
    accept(decode_value<Answer>(letter->bytes));
  }
  if (ready_.empty()) {
    comm_.agreement().now_reading(UINT32_MAX);
    if (desk_) wait_for_letter(comm_, listener, [&] { return !desk_->is_needed(); });
    return std::nullopt;
  }
  Claim claim = std::move(ready_.front());
  ready_.pop_front();
  if (claim.lot.is_short && asks_ahead_ && !desk_) ask();
  return claim;
}

void claim_all(Comm& comm, Work work, Teams& teams, Listener& listener,
               FunctionRef<void(Claims&)> take_claims) {
  Breaks* const breaks = listener.breaks;
  if (breaks == nullptr) {
    Claims claims(comm, std::move(work.lots), work.describe, teams, nullptr);
    return take_claims(claims);
  }
  const std::uint64_t shards = comm.max(
      work.lots.empty() ? 0
                        : std::uint64_t{work.lots.back().first_shard} + work.lots.back().shards);
  for (std::uint64_t done = breaks->start(work.cuts);; breaks->take(done, "")) {
    std::erase_if(work.lots, [&](const Lot& lot) { return lot.first_shard < done; });
    Teams takers;
    Claims claims(comm, work.lots, work.describe, takers, breaks);
    take_claims(claims);
    if (!claims.held_back()) break;
    done = *claims.held_back();
  }
  breaks->end(shards);
}

void wait_for_letter(Comm& comm, Listener& listener, FunctionRef<bool()> has_come) {
  comm.agreement().wait_until([&] {
    if (has_come()) return true;
    listener.consumed(4 * kib);
    return false;
  });
}

}  // namespace rankfold::detail
