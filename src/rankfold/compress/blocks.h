#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "rankfold/compress/codec.h"
#include "rankfold/compress/layers.h"

namespace rankfold::detail {

// Of a bzip2 block, or of all blocks of the stream that ends here.
struct BlockCheck {
  bool ends_stream;
  std::uint32_t crc;
};

// Decodes a compressed file from the middle. A block is whatever can be decoded on its own: bzip2's
// and xz's blocks, gzip's members, zstd's frames. Places are counted in bits.
class BlockDecoder : public ByteSource {
 public:
  // Null for a codec without such blocks.
  static std::unique_ptr<BlockDecoder> create(Codec codec, FileSource& file,
                                              const std::string& name, std::size_t memory);

  // The first place in the range that looks like a block's start. Only decoding can tell.
  virtual std::optional<std::uint64_t> find(std::uint64_t from, std::uint64_t end) = 0;
  // Then read() gives the blocks from `place` on that start before `end`. The file starts at 0.
  virtual void start(std::uint64_t place, std::uint64_t end) = 0;
  // Once read() has returned 0: where the next block starts, or the file ends.
  virtual std::uint64_t place() const = 0;

  std::vector<BlockCheck> checks;  // since start(), for whoever sees all blocks in order
};

std::unique_ptr<BlockDecoder> bzip2_blocks(FileSource& file, const std::string& name);
std::unique_ptr<BlockDecoder> xz_blocks(FileSource& file, const std::string& name,
                                        std::size_t memory);

// False if a stream's checksum is wrong. `crc` goes from one call to the next, and starts at 0.
bool follow_checks(std::uint32_t& crc, const std::vector<BlockCheck>& checks);

// A good size for the ranges that ranks decode, or 0 for a file that is not plain text in blocks.
std::uint64_t range_bytes_for(FileSource& file, const std::string& name,
                              const DecompressOptions& options);

}  // namespace rankfold::detail
