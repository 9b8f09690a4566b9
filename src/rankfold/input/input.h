#pragma once

#include <optional>
#include <string>
#include <vector>

#include "rankfold/comm/public/comm.h"
#include "rankfold/compress/unpack.h"
#include "rankfold/formats/piece.h"
#include "rankfold/input/plan.h"
#include "rankfold/report/report.h"
#include "rankfold/store/unchanged.h"

namespace rankfold {

// Follows a pass over data. A segment is a stretch that one rank holds; in order of their
// numbers, the segments of all ranks are the data in order.
class Listener : Immovable {
 public:
  virtual ~Listener() = default;
  virtual void start_segment(std::uint32_t /*number*/) {}
  virtual void consumed(std::size_t /*bytes*/) {}
};

template <class Start>
class OnSegment final : public Listener {
 public:
  explicit OnSegment(Start start) : start_(std::move(start)) {}
  void start_segment(std::uint32_t number) override { start_(number); }

 private:
  Start start_;
};

// The size at which to cut files, given the size of them all. 0 cuts where the ranks balance, and
// UINT64_MAX never.
using ShardRule = std::function<std::uint64_t(std::uint64_t input_bytes)>;

struct InputOptions {
  UnpackOptions unpack;
  bool skip_bad = false;
  std::size_t record_limit = 64 * mib;
  ShardRule shard_bytes;
  std::vector<std::string> outputs;  // existing ones, which must not be inputs
  IsOwnFile is_own_file = [](const std::string&) { return false; };
};

// Files, listed once by rank 0 and shared out among the ranks.
class Input : Immovable {
 public:
  Input(Comm& comm, Report& report, const std::vector<std::string>& paths,
        InputOptions options);  // collective

  Comm& comm() const { return comm_; }
  Report& report() const { return report_; }
  const InputOptions& options() const { return options_; }
  const std::vector<Shard>& shards() const { return shards_; }    // this rank's
  const std::vector<InputFile>& files() const { return files_; }  // on rank 0

  struct Facts {
    std::uint64_t files = 0;
    std::uint64_t shards = 0;
    std::uint64_t fingerprint = 0;  // of paths, sizes and times
    bool has_pipe = false;
    bool has_standard_input = false;
    std::string first_path;
    std::string first_bytes;  // of that file, unless it is a pipe

    template <class Archive>
    void serialize(Archive& archive, unsigned /*version*/) {
      archive& files& shards& fingerprint& has_pipe& has_standard_input& first_path& first_bytes;
    }
  };
  const Facts& facts() const { return facts_; }

  // Gives this rank's pieces in input order.
  void read(Listener& listener, FunctionRef<void(Piece&, const Shard&)> visit);
  // The same, for a caller that has something to do before and after each shard.
  using ReadPieces = FunctionRef<void(FunctionRef<void(Piece&)>)>;
  void read_shards(Listener& listener, FunctionRef<void(const Shard&, ReadPieces)> visit);
  // For a caller that has read the files by itself.
  void check_unchanged() const;
  // Opens one of this rank's shards, without counting anything or minding bad records.
  void look(const Shard& shard, FunctionRef<void(Piece&)> visit);

  // Collective. Some formats can only start in the middle of a file if they know something about
  // all before it. `summarize` sees each shard that another follows in its file, and `extend` folds
  // the summaries into a State. Returns the State at the start of each of this rank's shards.
  template <class State, class Summarize, class Extend>
  std::vector<State> survey(Summarize summarize, Extend extend) {
    using Summary = std::invoke_result_t<Summarize, Piece&>;
    using Entry = std::tuple<std::uint32_t, bool, Summary>;  // index, starts a file, summary
    std::vector<Entry> own;
    for (const Shard& shard : shards_) {
      if (shard.end == shard.file.bytes) continue;
      look(shard, [&](Piece& piece) {
        own.emplace_back(shard.index, shard.begin == 0, summarize(piece));
      });
    }
    std::map<std::uint32_t, Entry> all;
    for (const auto& entries : comm_.all_gather(own)) {
      for (const Entry& entry : entries) all.emplace(std::get<0>(entry), entry);
    }
    std::map<std::uint32_t, State> at_start;
    for (const auto& [index, entry] : all) {
      at_start[index + 1] =
          extend(std::get<1>(entry) ? State{} : at_start[index], std::get<2>(entry));
    }
    std::vector<State> states;
    states.reserve(shards_.size());
    for (const Shard& shard : shards_) states.push_back(at_start[shard.index]);
    return states;
  }
  std::size_t position_of(const Shard& shard) const {
    return static_cast<std::size_t>(&shard - shards_.data());
  }

 private:
  class Visit;

  Comm& comm_;
  Report& report_;
  InputOptions options_;
  std::vector<InputFile> files_;
  std::vector<Shard> shards_;
  std::vector<Unchanged> unchanged_;  // for each shard
  Facts facts_;
  std::string idle_note_;
  bool counted_ = false;  // a second pass adds nothing to the report
};

}  // namespace rankfold
