#pragma once

// Batches on their way between processes, in Arrow's memory layout. The Python extension compiles
// this file too, so it uses nothing else of the library. No such bytes outlive a run.
//
// A message is a record array, whose members are the columns. An array is its four counts, its
// format, its name, its buffers and its children. A string is its size, and its bytes from the next
// multiple of 16.

#include <string>
#include <vector>

#include "rankfold/base/public/bytes.h"

namespace rankfold::detail {

struct ArrowNode {
  std::string format;  // as in Arrow's C data interface, or "j" for texts that are JSON
  std::string name;
  std::uint64_t length = 0;
  std::uint64_t nulls = 0;
  std::vector<std::string_view> buffers = {};  // the first has the validity, or is empty
  std::vector<ArrowNode> children = {};
};

void write_message(const ArrowNode& root, Bytes& out);  // which it empties first
ArrowNode parse_message(std::string_view message);

// What stands before each message in a pipe or a file. rankfold/_frames.py has the same.
struct FrameHeader {
  enum class Kind : std::uint64_t {
    rows,
    end_of_unit,  // to a worker, which then gives what it has held back
    done,         // from a worker, which waits for more
    failed,       // from a worker: eight bytes with the row of the last batch, and the reason
  };

  Kind kind;
  std::uint64_t size;
};

inline bool bit_at(const char* bits, std::size_t place) {
  return (static_cast<unsigned char>(bits[place / 8]) >> (place % 8) & 1U) != 0;
}

class BitmapBuilder {
 public:
  void add(bool bit) {
    if (size_ % 8 == 0) bytes_.push_back(0);
    bytes_.back() = static_cast<char>(bytes_.back() | static_cast<int>(bit) << (size_++ % 8));
  }
  void fill_to(std::size_t size) {  // with ones
    while (size_ < size && size_ % 8 != 0) add(true);
    bytes_.append((size - size_) / 8, '\xff');
    size_ += (size - size_) / 8 * 8;
    while (size_ < size) add(true);
  }
  std::string_view view() const { return bytes_; }

 private:
  std::string bytes_;
  std::size_t size_ = 0;
};

}  // namespace rankfold::detail
