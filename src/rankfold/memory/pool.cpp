// The buffer pool. Leases account for memory that their holders allocate, and spools fill the rest
// with blocks. When a lease needs room, the largest spool spills.

#include "rankfold/memory/pool.h"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <bit>

#include "rankfold/base/public/sizes.h"
#include "rankfold/memory/spool.h"

namespace rankfold::detail {
namespace {

constexpr std::size_t huge_page = 2 * mib;

std::size_t page_bytes() { return static_cast<std::size_t>(sysconf(_SC_PAGESIZE)); }

char* slab_of(char* block) { return block - reinterpret_cast<std::uintptr_t>(block) % huge_page; }

}  // namespace

Mapping::Mapping(std::size_t bytes) : size_(bytes) {
  if (bytes == 0) return;
  const std::size_t slack = bytes >= huge_page ? huge_page : 0;  // to align within
  void* start = mmap(nullptr, bytes + slack, PROT_READ | PROT_WRITE,
                     MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (start == MAP_FAILED) throw std::bad_alloc();
  data_ = static_cast<char*>(start);
  if (slack == 0) return;
  char* const aligned = slab_of(data_ + huge_page - 1);
  const auto lead = static_cast<std::size_t>(aligned - data_);
  if (lead > 0) munmap(data_, lead);
  munmap(aligned + (bytes + page_bytes() - 1) / page_bytes() * page_bytes(), slack - lead);
  data_ = aligned;
  madvise(data_, bytes, MADV_HUGEPAGE);
}

Mapping::~Mapping() {
  if (data_ != nullptr) munmap(data_, size_);
}

Pool::Pool(std::size_t capacity, Scratch scratch, std::uint64_t& bytes_spilled)
    : capacity_(capacity),
      block_bytes_(std::max(page_bytes(), std::min(std::bit_floor(capacity / 256), 64 * kib))),
      scratch_(std::move(scratch)),
      bytes_spilled_(bytes_spilled) {}

void Pool::reserve(std::size_t bytes) {
  if (bytes >= 4 * huge_page) unmap_free_slabs(bytes);
  while (used_ + bytes > capacity_) {
    if (warm_blocks_.empty()) spill_some();
    cool_block();
  }
  used_ += bytes;
  leased_ += bytes;
}

char* Pool::take_block() {
  if (warm_blocks_.empty() && used_ + block_bytes_ > capacity_) spill_some();
  if (warm_blocks_.empty()) {
    if (cold_blocks_.empty()) {
      char* slab = slabs_.emplace_back(huge_page).data();
      for (std::size_t at = huge_page; at > 0;) cold_blocks_.push_back(slab + (at -= block_bytes_));
    }
    used_ += block_bytes_;
    warm_blocks_.push_back(cold_blocks_.back());
    cold_blocks_.pop_back();
  }
  char* block = warm_blocks_.back();
  warm_blocks_.pop_back();
  return block;
}

// Frees at least one block, taken from the spool that has most.
void Pool::spill_some() {
  const auto fullest = std::ranges::max_element(spools_, {}, &Spool::spillable_blocks);
  if (fullest == spools_.end() || (*fullest)->spillable_blocks() == 0) {
    throw Error("this job needs a larger --memory, or more ranks");
  }
  (*fullest)->spill(16);
}

void Pool::cool_block() {
  char* block = warm_blocks_.back();
  warm_blocks_.pop_back();
  madvise(slab_of(block), huge_page, MADV_NOHUGEPAGE);  // or the kernel would fill the hole again
  madvise(block, block_bytes_, MADV_DONTNEED);
  cold_blocks_.push_back(block);
  used_ -= block_bytes_;
}

// Keeps the peak down when the budget is far away.
void Pool::unmap_free_slabs(std::size_t bytes) {
  const std::size_t per_slab = huge_page / block_bytes_;
  std::ranges::sort(warm_blocks_, std::greater{});
  std::vector<char*> kept;
  std::vector<char*> freed;
  for (std::size_t i = 0; i < warm_blocks_.size();) {
    const std::size_t last = i + per_slab - 1;
    if (freed.size() * huge_page < bytes && last < warm_blocks_.size() &&
        slab_of(warm_blocks_[i]) == warm_blocks_[last]) {
      freed.push_back(warm_blocks_[last]);
      i += per_slab;
    } else {
      kept.push_back(warm_blocks_[i++]);
    }
  }
  warm_blocks_ = std::move(kept);
  used_ -= freed.size() * huge_page;
  std::erase_if(slabs_, [&](const Mapping& slab) {
    return std::ranges::binary_search(freed, slab.data(), std::greater{});
  });
}

std::uint32_t Pool::write_slot(std::string_view block) {
  if (!spills_) spills_ = scratch_.open_spill_file();
  if (free_slots_.empty()) free_slots_.push_back(slots_++);
  const std::uint32_t slot = free_slots_.back();
  spills_.write_at(std::uint64_t{slot} * block_bytes_, block);
  free_slots_.pop_back();
  bytes_spilled_ += block.size();
  return slot;
}

void Pool::read_slot(std::uint32_t slot, char* to, std::size_t bytes, std::size_t from) const {
  spills_.read_at(std::uint64_t{slot} * block_bytes_ + from, to, bytes);
}

}  // namespace rankfold::detail
