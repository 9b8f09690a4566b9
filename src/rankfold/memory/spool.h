#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "rankfold/base/raw_bytes.h"
#include "rankfold/encoding/encoded_pair.h"
#include "rankfold/memory/pool.h"

namespace rankfold::detail {

// A sequence of bytes that is written once and then read in order. Its blocks move to scratch
// space whenever the pool needs them.
class Spool : Immovable {
 public:
  class Reader;

  explicit Spool(Pool& pool);
  ~Spool();

  std::uint64_t size() const { return size_; }
  void append(std::string_view bytes) {
    if (bytes.size() + 16 > static_cast<std::size_t>(limit_ - end_)) return append_across(bytes);
    __builtin_prefetch(end_ + 128, 1);  // too many spools fill at once for the processor to follow
    end_ = copy_padded(end_, bytes);
    size_ += bytes.size();
  }
  // Ends the writing, so that the last block can spill too. A Reader does this itself.
  void seal() { end_ = limit_ = nullptr; }
  void clear();
  void read_at(std::uint64_t offset, std::span<char> to) const;  // also while it is written

 private:
  friend class Pool;
  static constexpr std::uint32_t no_slot = UINT32_MAX;
  struct Block {
    char* data;  // null once spilled or freed
    std::uint32_t slot = no_slot;
    std::uint32_t readers = 0;
  };

  void append_across(std::string_view bytes);
  std::size_t bytes_in(std::size_t block) const;
  void free(Block& block);
  std::size_t spillable_blocks() const { return resident_ - pinned_ - (limit_ != nullptr ? 1 : 0); }
  void spill(std::size_t most);

  Pool& pool_;
  std::size_t place_in_pool_;
  std::vector<Block> blocks_;
  std::size_t resident_ = 0;
  std::size_t pinned_ = 0;
  std::size_t spilled_before_ = 0;  // no earlier block is resident
  std::uint64_t size_ = 0;
  bool drained_ = false;
  char* end_ = nullptr;
  char* limit_ = nullptr;
};

// What a call returns stays valid until the next one.
class Spool::Reader : Immovable {
 public:
  enum Mode { keep, drain };  // draining frees each block once it has been read

  Reader(Spool& spool, Mode mode);
  ~Reader();

  bool done() const { return ready_.empty() && next_block_ == spool_.blocks_.size(); }

  // At least one byte, unless done().
  std::string_view take_some(std::size_t most = SIZE_MAX) {
    if (ready_.empty()) advance();
    const std::string_view bytes = ready_.substr(0, most);
    ready_.remove_prefix(bytes.size());
    return bytes;
  }
  void copy_to(char* to, std::size_t count);

  [[gnu::always_inline]] bool next(EncodedPair& record) {
    if (ready_.size() >= 2 * longest_varint) [[likely]] {
      record = pair_at(ready_.data());
      if (record.whole.size() <= ready_.size()) [[likely]] {
        ready_.remove_prefix(record.whole.size());
        return true;
      }
    }
    return next_across(record);
  }

 private:
  void advance();
  void leave_block();
  bool next_across(EncodedPair& record);

  Spool& spool_;
  Mode mode_;
  std::size_t next_block_ = 0;
  bool in_block_ = false;
  std::string_view ready_;
  char* own_block_ = nullptr;  // holds a spilled block's bytes
  Bytes joined_;               // holds a record that crosses blocks
  Lease joined_lease_;
};

}  // namespace rankfold::detail
