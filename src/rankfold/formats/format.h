#pragma once

#include <array>
#include <map>
#include <memory>
#include <vector>

#include "rankfold/base/require.h"
#include "rankfold/formats/layout.h"
#include "rankfold/formats/shard_reader.h"

namespace rankfold::detail {

// What a shard must know of the file before it. A line starts either in a quoted cell or at a row.
struct RowState {
  bool in_quotes = false;
  std::uint64_t line = 1;
  std::int64_t depth = 0;  // of JSON's brackets, or the bytes that are left of a WARC record

  template <class Archive>
  void serialize(Archive& archive, unsigned /*version*/) {
    archive& in_quotes& line& depth;
  }
};

// What a shard's lines do to a RowState.
struct RowSummary {
  std::array<bool, 2> ends_in_quotes{false, true};  // for each state at the start
  std::array<std::int64_t, 2> deepens{};
  std::uint64_t lines = 0;
  // For records that give their lengths: the shard's size, and where its last record ends if its
  // first is sought from a key, or from between that and the key before. All count from its start.
  std::uint64_t bytes = 0;
  std::map<std::uint64_t, std::uint64_t> last_ends = {};

  static RowState extend(RowState before, const RowSummary& summary) {
    if (summary.bytes > 0) {
      const auto entry = static_cast<std::uint64_t>(before.depth);
      const auto last = summary.last_ends.lower_bound(entry);
      const std::uint64_t end = last == summary.last_ends.end() ? entry : last->second;
      return {.depth = static_cast<std::int64_t>(end - std::min(end, summary.bytes))};
    }
    const std::size_t state = before.in_quotes ? 1 : 0;
    return {summary.ends_in_quotes[state], before.line + summary.lines,
            before.depth + summary.deepens[state]};
  }
  template <class Archive>
  void serialize(Archive& archive, unsigned /*version*/) {
    archive& ends_in_quotes& deepens& lines& bytes& last_ends;
  }
};

// The part of a format that inspects a file without yielding records: it recognizes the format,
// detects the layout, and finds where the file can be split.
class Sniffer : Immovable {
 public:
  Sniffer() = default;
  virtual ~Sniffer() = default;

  // Both look only at the head of a file. Where two candidates remain that would give different
  // results, detect() throws an Error that names the option that decides.
  virtual bool recognizes(const ShardReader& /*shard*/) const { return true; }
  virtual void detect(ShardReader& /*shard*/, Layout& /*layout*/) const {}

  // For a format that cannot split a file without knowing something about all that lies before.
  virtual RowSummary summarize(ShardReader& /*shard*/, const Layout& /*layout*/) const {
    return {};
  }
  // For cutting a stream into chunks that other ranks read. `text` starts where the shard and a
  // record do, and more follows. Returns the length of its whole records, which are lines unless a
  // format says otherwise, and moves `state` past them.
  virtual std::size_t whole_records(ShardReader& shard, const Layout& layout, std::string_view text,
                                    RowState& state) const;
  virtual bool can_be_cut(const Layout& /*layout*/) const { return true; }
  // For an ambiguous layout: which decimal marks and date orders the shard allows, for each slot.
  virtual std::vector<Evidence> sample_evidence(ShardReader& /*shard*/, const Layout& /*layout*/,
                                                RowState /*state*/) const {
    return {};
  }
};

// One way of cutting bytes into records, which go to a `Consumer`. An object serves one rank.
template <class Consumer>
class Format : public Sniffer {
 public:
  // Gives the records that start in the shard.
  virtual void read(ShardReader& shard, const Layout& layout, RowState state,
                    Consumer consumer) = 0;
};

// Reads each file in the first format that recognizes it, or else in the last.
template <class Consumer>
class FormatList : public Format<Consumer> {
 public:
  explicit FormatList(std::uint8_t Layout::*choice = &Layout::format) : choice_(choice) {}
  void add(std::unique_ptr<Format<Consumer>> format) { formats_.push_back(std::move(format)); }

  void detect(ShardReader& shard, Layout& layout) const override {
    require(!formats_.empty(), "there is a format");
    const auto chosen = std::find_if(formats_.begin(), formats_.end() - 1,
                                     [&](const auto& format) { return format->recognizes(shard); });
    layout.*choice_ = static_cast<std::uint8_t>(chosen - formats_.begin());
    (*chosen)->detect(shard, layout);
  }
  RowSummary summarize(ShardReader& shard, const Layout& layout) const override {
    return formats_[layout.*choice_]->summarize(shard, layout);
  }
  std::size_t whole_records(ShardReader& shard, const Layout& layout, std::string_view text,
                            RowState& state) const override {
    return formats_[layout.*choice_]->whole_records(shard, layout, text, state);
  }
  bool can_be_cut(const Layout& layout) const override {
    return formats_[layout.*choice_]->can_be_cut(layout);
  }
  std::vector<Evidence> sample_evidence(ShardReader& shard, const Layout& layout,
                                        RowState state) const override {
    return formats_[layout.*choice_]->sample_evidence(shard, layout, state);
  }
  void read(ShardReader& shard, const Layout& layout, RowState state, Consumer consumer) override {
    formats_[layout.*choice_]->read(shard, layout, state, consumer);
  }

 private:
  std::uint8_t Layout::*choice_;
  std::vector<std::unique_ptr<Format<Consumer>>> formats_;
};

// Detects the layout of a stream that no other shard has a part of.
Layout detect_layout(const Sniffer& format, ShardReader& shard);

}  // namespace rankfold::detail
