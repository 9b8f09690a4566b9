#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "rankfold/base/scoped_value.h"
#include "rankfold/input/pass.h"
#include "rankfold/input/scheduler.h"

namespace rankfold::detail {

std::uint64_t fingerprint_of(const std::vector<InputFile>& files);  // of paths, sizes and times

// Files, listed once by rank 0, and read by the ranks in lots.
class Input : Immovable {
 public:
  Input(Comm& comm, Report& report, const std::vector<std::string>& paths,
        InputOptions options);  // collective

  Comm& comm() const { return comm_; }
  Report& report() const { return report_; }
  const InputOptions& options() const { return options_; }

  // These three are on rank 0 alone. A survey fills in the shards and the layouts, by table.
  const std::vector<InputFile>& files() const { return files_; }
  std::vector<Shard>& shards() { return plan_.shards; }
  std::map<std::uint32_t, Layout>& layouts() { return layouts_; }

  struct Facts {
    std::uint64_t files = 0;
    std::uint64_t bytes = 0;
    std::uint64_t lots = 0;
    std::uint64_t fingerprint = 0;
    std::uint64_t cuts = 0;          // a hash of the shards and lots
    std::vector<std::string> roots;  // see root_of()
    bool has_pipe = false;
    bool has_standard_input = false;
    InputFile first;
    std::string first_bytes;  // of that file, unless it is a pipe

    template <class Archive>
    void serialize(Archive& archive, unsigned /*version*/) {
      archive& files& bytes& lots& fingerprint& cuts& roots& has_pipe& has_standard_input& first&
          first_bytes;
    }
  };
  const Facts& facts() const { return facts_; }

  // Both are collective at their start, and give this rank's pieces in input order. Every pass
  // gives a rank the lots that the first did, unless the listener has breaks.

  // With a `format`, a large packed file is read by several ranks.
  void read(Listener& listener, VisitPiece visit, const Surveyor* format,
            Content content = Content::text);
  // For a caller that has something to do before and after each lot. If that fails, it may read the
  // lot again, unless it is a pipe.
  using ReadPieces = FunctionRef<void(VisitPiece)>;
  void read_lots(Listener& listener, FunctionRef<void(const Lot&, ReadPieces)> visit);

  // Opens a shard, without counting anything or minding bad records. Both return whether `visit`
  // stopped a piece.
  bool look(const Shard& shard, FunctionRef<void(Piece&)> visit, Content content = Content::text);
  bool look(const InputFile& file, FunctionRef<void(Piece&)> visit) {
    return look({.file = file, .end = file.bytes}, visit);
  }
  // Pipes can be read again if they are kept, up to so many bytes, in the pool or in scratch space.
  void keep_pipes(std::uint64_t most_bytes) const;
  bool can_be_read_again() const;  // collective
  // Their rows are passed on as they come, until `is_abandoned` says on rank 0 that nobody wants
  // more.
  void follow_pipes(std::function<bool()> is_abandoned) const {
    options_.pipes->is_abandoned = std::move(is_abandoned);
  }

  void check_first_unchanged() const;  // for a caller that has read it by itself
  // Meanwhile, passes add nothing to the report, and leave that to the next.
  ScopedValue<bool> read_on_trial() { return {is_on_trial_, true}; }
  bool is_on_trial() const { return is_on_trial_; }
  void set_auxiliary() { options_.is_auxiliary = true; }

 private:
  struct Details;
  using ReadClaim = FunctionRef<void(Pass&, const Claim&, const Details&)>;

  void plan();
  void run_pass(Listener& listener, bool with_teams, ReadClaim read_claim);
  void note_idle_ranks(const std::vector<Lot>& lots) const;

  Comm& comm_;
  Report& report_;
  InputOptions options_;
  std::uint64_t number_;
  std::vector<InputFile> files_;
  Plan plan_;
  std::map<std::uint32_t, Layout> layouts_;
  Facts facts_;
  bool is_on_trial_ = false;
  bool has_been_read_ = false;
  std::array<Teams, 2> teams_;                        // of earlier passes, without and with teams
  std::map<std::uint32_t, std::vector<int>> takers_;  // of the lots that this rank has dealt out
};

}  // namespace rankfold::detail
