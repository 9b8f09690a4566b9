// An append-only list of the pool's blocks, any of which may have spilled to the scratch file.

#include "rankfold/memory/spool.h"

#include <algorithm>

#include "rankfold/base/raw_bytes.h"
#include "rankfold/base/require.h"

namespace rankfold::detail {

Spool::Spool(Pool& pool) : pool_(pool), place_in_pool_(pool.spools_.size()) {
  pool.spools_.push_back(this);
}

Spool::~Spool() {
  clear();
  pool_.spools_[place_in_pool_] = pool_.spools_.back();
  pool_.spools_.back()->place_in_pool_ = place_in_pool_;
  pool_.spools_.pop_back();
}

void Spool::clear() {
  for (Block& block : blocks_) free(block);
  blocks_.clear();
  size_ = 0;
  drained_ = false;
  spilled_before_ = 0;
  seal();
}

void Spool::free(Block& block) {
  if (block.data != nullptr) {
    pool_.return_block(block.data);
    block.data = nullptr;
    --resident_;
  }
  if (block.slot != no_slot) pool_.free_slot(block.slot);
  block.slot = no_slot;
}

void Spool::append_across(std::string_view bytes) {
  while (!bytes.empty()) {
    if (end_ == limit_) {
      require(size_ % pool_.block_bytes() == 0, "the spool has not been sealed");
      seal();
      char* block = pool_.take_block();
      blocks_.push_back({block});
      ++resident_;
      end_ = block;
      limit_ = block + pool_.block_bytes();
    }
    const std::size_t count = bytes.copy(end_, static_cast<std::size_t>(limit_ - end_));
    end_ += count;
    size_ += count;
    bytes.remove_prefix(count);
  }
}

void Spool::read_at(std::uint64_t offset, std::span<char> to) const {
  require(!drained_ && offset + to.size() <= size_, "the spool has those bytes");
  while (!to.empty()) {
    const Block& block = blocks_[offset / pool_.block_bytes()];
    const std::size_t within = offset % pool_.block_bytes();
    const std::size_t count = std::min(to.size(), pool_.block_bytes() - within);
    if (block.data != nullptr)
      std::memcpy(to.data(), block.data + within, count);
    else
      pool_.read_slot(block.slot, to.data(), count, within);
    offset += count;
    to = to.subspan(count);
  }
}

std::size_t Spool::bytes_in(std::size_t block) const {
  return std::min<std::uint64_t>(pool_.block_bytes(), size_ - block * pool_.block_bytes());
}

void Spool::spill(std::size_t most) {
  std::size_t left = std::min(most, spillable_blocks());
  while (blocks_[spilled_before_].data == nullptr) ++spilled_before_;
  for (std::size_t index = spilled_before_; left > 0; ++index) {
    Block& block = blocks_[index];
    if (block.data == nullptr || block.readers > 0) continue;
    const std::uint32_t slot = pool_.write_slot({block.data, bytes_in(index)});
    free(block);
    block.slot = slot;
    --left;
  }
}

Spool::Reader::Reader(Spool& spool, Mode mode)
    : spool_(spool), mode_(mode), joined_lease_(spool.pool_) {
  require(!spool.drained_, "the spool has not been drained");
  spool.drained_ = mode == drain;
  spool.seal();
}

Spool::Reader::~Reader() {
  leave_block();
  if (own_block_ != nullptr) spool_.pool_.return_block(own_block_);
}

void Spool::Reader::leave_block() {
  if (!in_block_) return;
  in_block_ = false;
  Block& block = spool_.blocks_[next_block_ - 1];
  if (block.data != nullptr && --block.readers == 0) --spool_.pinned_;
  if (mode_ == drain) spool_.free(block);
}

void Spool::Reader::advance() {
  leave_block();
  if (done()) return;
  Block& block = spool_.blocks_[next_block_];
  const std::size_t size = spool_.bytes_in(next_block_);
  if (block.data != nullptr) {
    if (block.readers++ == 0) ++spool_.pinned_;
    ready_ = {block.data, size};
  } else {
    if (own_block_ == nullptr) own_block_ = spool_.pool_.take_block();
    spool_.pool_.read_slot(block.slot, own_block_, size);
    ready_ = {own_block_, size};
  }
  ++next_block_;
  in_block_ = true;
}

void Spool::Reader::copy_to(char* to, std::size_t count) {
  while (count > 0) {
    require(!done(), "the spool has so many bytes left");
    const std::size_t copied = take_some(count).copy(to, count);
    to += copied;
    count -= copied;
  }
}

bool Spool::Reader::next_across(EncodedPair& record) {
  if (done()) return false;
  joined_.clear();
  for (int lengths = 0; lengths < 2;) {
    const char byte = take_some(1)[0];
    joined_.push_back(byte);
    if ((byte & 0x80) == 0) ++lengths;
  }
  const char* header = joined_.data();
  std::size_t body = get_varint(header);
  body += get_varint(header);
  if (body > joined_lease_.bytes()) joined_lease_.resize(body);
  char* to = joined_.room(body);
  copy_to(to, body);
  record = pair_at(joined_.data());
  return true;
}

}  // namespace rankfold::detail
