// Splits JSON whose records span lines, by tracking quotes and bracket depth a byte at a time. It
// needs a first pass over each shard, so it is slower than JSON Lines.

#include "rankfold/formats/json/json_records.h"

#include "rankfold/base/public/strings.h"

namespace rankfold::detail {
namespace {

// A shard starts at the first byte from its offset on that no backslash escapes.
class JsonCursor {
 public:
  explicit JsonCursor(ShardReader& shard) : shard_(shard) {
    if (shard.begin() == shard.origin()) return;
    shard.skip_to(shard.begin() - 1);
    while (next() == '\\') release();
    after_backslash_ = false;
  }

  bool owns_next() const { return shard_.offset() + at_ < shard_.end() || after_backslash_; }

  // The next byte, or -1 at the end of the stream.
  int next() {
    if (at_ == shard_.view().size()) {
      shard_.consume(held_from_);
      at_ -= std::exchange(held_from_, 0);
      if (!shard_.fill()) return -1;
    }
    const char c = shard_.view()[at_++];
    after_backslash_ = c == '\\';
    return static_cast<unsigned char>(c);
  }

  // Follows strings. Returns whether the byte counts, which an escaped one or a quote does not.
  bool follow(int c, bool& in_string) {
    const bool was_escaped = escapes_;
    escapes_ = !was_escaped && c == '\\';
    if (was_escaped || escapes_) return false;
    if (c == '"') in_string = !in_string;
    return c != '"';
  }

  // The bytes since the last release are held in the shard's view.
  std::string_view held() const { return shard_.view().substr(held_from_, at_ - held_from_); }
  void release(std::size_t keep = 0) { held_from_ = at_ - keep; }
  void release_if_spent() {
    if (at_ == shard_.view().size()) release();
  }

 private:
  ShardReader& shard_;
  std::size_t held_from_ = 0;
  std::size_t at_ = 0;
  bool after_backslash_ = false;
  bool escapes_ = false;
};

int depth_change(int c) {
  return static_cast<int>(c == '{' || c == '[') - static_cast<int>(c == '}' || c == ']');
}

}  // namespace

RowSummary summarize_json(ShardReader& shard) {
  RowSummary summary;
  JsonCursor cursor(shard);
  bool flipped = false;
  for (int c = 0; cursor.owns_next() && (c = cursor.next()) >= 0; cursor.release_if_spent()) {
    if (cursor.follow(c, flipped)) summary.deepens[flipped ? 1 : 0] += depth_change(c);
  }
  summary.ends_in_quotes = {flipped, !flipped};
  return summary;
}

std::size_t through_last_json_record(std::string_view text, int depth, RowState& state) {
  std::size_t whole = 0;
  std::int64_t level = state.depth;
  bool in_string = false;
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (text[at] == '\\') {
      ++at;
    } else if (text[at] == '"') {
      in_string = !in_string;
    } else if (const int change = in_string ? 0 : depth_change(text[at]); change != 0) {
      level += change;
      if (level > depth) continue;
      whole = at + 1;
      state.depth = level;
    }
  }
  return whole;
}

void read_json_records(ShardReader& shard, int depth, RowState state,
                       FunctionRef<void(std::string_view)> visit) {
  JsonCursor cursor(shard);
  bool in_own_record = false;
  const auto refuse = [&](const char* why) {
    throw Error(shard.place_of(cursor.held().data()) + ": " + why);
  };
  while (in_own_record || cursor.owns_next()) {
    if (!in_own_record) cursor.release_if_spent();
    const int c = cursor.next();
    if (c < 0) {
      if (state.depth != 0 || state.in_quotes)
        refuse("the JSON ends before its brackets are closed");
      return;
    }
    const bool is_between = !state.in_quotes && state.depth <= depth;
    const int change = cursor.follow(c, state.in_quotes) && !state.in_quotes ? depth_change(c) : 0;
    state.depth += change;
    if (is_between && (change != 0 || !(is_space(static_cast<char>(c)) || c == ','))) {
      cursor.release(1);
      in_own_record = state.depth > depth;
      const bool is_outer_array = depth == 1 && state.depth >= 0 && (c == '[' || c == ']');
      if (!in_own_record && !is_outer_array) refuse("not a JSON record");
    } else if (in_own_record && state.depth == depth) {
      shard.guard(cursor.held().data(), [&] { visit(cursor.held()); });
      cursor.release();
      in_own_record = false;
    }
  }
}

}  // namespace rankfold::detail
