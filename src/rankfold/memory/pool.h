#pragma once

// One rank's memory. Tables and arrays lease it; spools fill what is left, and spill to make room.

#include <cstdint>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "rankfold/base/public/function_ref.h"
#include "rankfold/memory/shares.h"
#include "rankfold/system/scratch.h"

namespace rankfold::detail {

class Spool;

// Zeroed address space on huge pages. It becomes resident only where it is touched.
class Mapping {
 public:
  Mapping() = default;
  explicit Mapping(std::size_t bytes);
  Mapping(Mapping&& other) noexcept { *this = std::move(other); }
  Mapping& operator=(Mapping&& other) noexcept {
    std::swap(data_, other.data_);
    std::swap(size_, other.size_);
    return *this;
  }
  ~Mapping();

  char* data() const { return data_; }
  std::size_t size() const { return size_; }

 private:
  char* data_ = nullptr;
  std::size_t size_ = 0;
};

class Pool : Immovable {
 public:
  Pool(std::size_t capacity, Scratch scratch, std::uint64_t& bytes_spilled);

  std::size_t capacity() const { return capacity_; }
  std::size_t share(PoolShare part) const { return part.of(capacity_); }
  const Scratch& scratch() const { return scratch_; }
  std::size_t block_bytes() const { return block_bytes_; }
  std::size_t leased() const { return leased_; }  // what cannot spill

 private:
  friend class Lease;
  friend class Spool;

  void reserve(std::size_t bytes);
  void release(std::size_t bytes) {
    used_ -= bytes;
    leased_ -= bytes;
  }
  char* take_block();
  void return_block(char* block) { warm_blocks_.push_back(block); }
  void spill_some();
  void unmap_free_slabs(std::size_t bytes);
  void cool_block();

  std::uint32_t write_slot(std::string_view block);
  void read_slot(std::uint32_t slot, char* to, std::size_t bytes, std::size_t from = 0) const;
  void free_slot(std::uint32_t slot) { free_slots_.push_back(slot); }

  std::size_t capacity_;
  std::size_t block_bytes_;
  std::size_t used_ = 0;  // leases, and all resident blocks
  std::size_t leased_ = 0;
  std::vector<Mapping> slabs_;
  std::vector<char*> warm_blocks_;  // free and resident
  std::vector<char*> cold_blocks_;  // free and not resident
  std::vector<Spool*> spools_;

  Scratch scratch_;
  File spills_;
  std::uint32_t slots_ = 0;
  std::vector<std::uint32_t> free_slots_;
  std::uint64_t& bytes_spilled_;
};

// A reservation in a pool, for memory that its holder allocates.
class Lease {
 public:
  Lease() = default;
  explicit Lease(Pool& pool, std::size_t bytes = 0) : pool_(&pool) { resize(bytes); }
  Lease(Lease&& other) noexcept { *this = std::move(other); }
  Lease& operator=(Lease&& other) noexcept {
    std::swap(pool_, other.pool_);
    std::swap(bytes_, other.bytes_);
    return *this;
  }
  ~Lease() { resize(0); }

  std::size_t bytes() const { return bytes_; }
  void resize(std::size_t bytes) {
    if (bytes > bytes_) pool_->reserve(bytes - bytes_);
    if (bytes < bytes_) pool_->release(bytes_ - bytes);
    bytes_ = bytes;
  }

 private:
  Pool* pool_ = nullptr;
  std::size_t bytes_ = 0;
};

}  // namespace rankfold::detail
