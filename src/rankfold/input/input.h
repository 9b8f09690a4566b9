#pragma once

#include <optional>
#include <string>
#include <vector>

#include "rankfold/base/public/sizes.h"
#include "rankfold/comm/public/comm.h"
#include "rankfold/compress/unpack.h"
#include "rankfold/formats/piece.h"
#include "rankfold/input/listener.h"
#include "rankfold/input/plan.h"
#include "rankfold/report/report.h"

namespace rankfold::detail {

struct InputOptions {
  UnpackOptions unpack;
  bool skip_bad = false;
  bool is_auxiliary = false;  // such as stop words, which do not count as read
  std::size_t record_limit = 64 * mib;
  std::function<Cutting(std::uint64_t input_bytes)> cutting;
  std::vector<std::string> outputs;  // existing ones, which must not be inputs
  ListOptions listing;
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
    std::uint64_t tasks = 0;
    std::uint64_t fingerprint = 0;  // of paths, sizes and times
    bool has_pipe = false;
    bool has_standard_input = false;
    std::string first_path;
    std::string first_bytes;  // of that file, unless it is a pipe

    template <class Archive>
    void serialize(Archive& archive, unsigned /*version*/) {
      archive& files& tasks& fingerprint& has_pipe& has_standard_input& first_path& first_bytes;
    }
  };
  const Facts& facts() const { return facts_; }

  // Gives this rank's pieces in input order.
  void read(Listener& listener, FunctionRef<void(Piece&, const Shard&)> visit,
            Content content = Content::text);
  // The same, for a caller that has something to do before and after each task. If the task
  // fails, it may read it again, unless that is a pipe.
  using ReadPieces = FunctionRef<void(FunctionRef<void(Piece&, const Shard&)>)>;
  void read_tasks(Listener& listener, FunctionRef<void(std::span<const Shard>, ReadPieces)> visit,
                  Content content = Content::text);
  // For a caller that has read the files by itself.
  void check_unchanged() const;
  // Opens one of this rank's shards, without counting anything or minding bad records.
  void look(const Shard& shard, FunctionRef<void(Piece&)> visit, Content content = Content::text);
  // The same for the start of any file.
  void look(const InputFile& file, FunctionRef<void(Piece&)> visit);
  void set_auxiliary() { options_.is_auxiliary = true; }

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
  std::vector<std::uint64_t> marks_;  // the store's, for each shard
  Facts facts_;
  std::string idle_note_;
  bool counted_ = false;  // a second pass adds nothing to the report
};

}  // namespace rankfold::detail
