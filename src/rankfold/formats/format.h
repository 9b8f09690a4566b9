#pragma once

#include <array>
#include <memory>
#include <vector>

#include "rankfold/base/require.h"
#include "rankfold/formats/piece.h"

namespace rankfold::detail {

// What a shard must know of the file before it. A line starts either in a quoted cell or at a row.
struct RowState {
  bool in_quotes = false;
  std::uint64_t line = 1;
};

// What a shard's lines do to a RowState.
struct RowSummary {
  std::array<bool, 2> ends_in_quotes{false, true};  // for each state at the start
  std::uint64_t lines = 0;

  static RowState extend(RowState before, const RowSummary& summary) {
    return {summary.ends_in_quotes[before.in_quotes ? 1 : 0], before.line + summary.lines};
  }
  template <class Archive>
  void serialize(Archive& archive, unsigned /*version*/) {
    archive& ends_in_quotes& lines;
  }
};

// One way of cutting bytes into records, which go to a `Consumer`. An object serves one rank.
template <class Consumer>
class Format : Immovable {
 public:
  virtual ~Format() = default;

  // Goes by the piece's head, so all pieces of a file get the same answer.
  virtual bool recognizes(const Piece& /*piece*/) const { return true; }
  // For a format that cannot split a file without knowing something about all that lies before.
  virtual RowSummary summarize(Piece& /*piece*/) const { return {}; }
  // Gives the records that start in the piece.
  virtual void read(Piece& piece, RowState state, Consumer consumer) = 0;
};

// Reads each file in the first format that recognizes it, or else in the last.
template <class Consumer>
class FormatList : public Format<Consumer> {
 public:
  void add(std::unique_ptr<Format<Consumer>> format) { formats_.push_back(std::move(format)); }

  RowSummary summarize(Piece& piece) const override { return choose(piece).summarize(piece); }
  void read(Piece& piece, RowState state, Consumer consumer) override {
    choose(piece).read(piece, state, consumer);
  }

 private:
  Format<Consumer>& choose(const Piece& piece) const {
    require(!formats_.empty(), "there is a format");
    return **std::find_if(formats_.begin(), formats_.end() - 1,
                          [&](const auto& format) { return format->recognizes(piece); });
  }

  std::vector<std::unique_ptr<Format<Consumer>>> formats_;
};

}  // namespace rankfold::detail
