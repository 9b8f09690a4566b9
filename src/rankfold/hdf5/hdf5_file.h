#pragma once

// HDF5 files of one-dimensional arrays, with attributes on the root group.

#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <variant>
#include <vector>

#include "rankfold/base/public/sizes.h"
#include "rankfold/comm/public/comm.h"
#include "rankfold/hdf5/element.h"
#include "rankfold/output/output.h"

namespace rankfold::detail {

// An array's checksum is the sum of one term for each element, so any ranks can share the work.
std::uint64_t checksum_of(Element element, std::uint64_t first_index, const void* values,
                          std::size_t count);

bool is_hdf5(std::string_view head);

// An identifier that closes itself.
class Hdf5Handle {
 public:
  Hdf5Handle() = default;
  Hdf5Handle(std::int64_t id, int (*closer)(std::int64_t)) : id_(id), close_(closer) {}
  Hdf5Handle(Hdf5Handle&& other) noexcept
      : id_(std::exchange(other.id_, -1)), close_(other.close_) {}
  ~Hdf5Handle() { close(); }
  operator std::int64_t() const { return id_; }
  bool close() {
    const bool closed = id_ < 0 || close_(id_) >= 0;
    id_ = -1;
    return closed;
  }

 private:
  std::int64_t id_ = -1;
  int (*close_)(std::int64_t) = nullptr;
};

class Hdf5Header;
class StoreDriver;

// All ranks write their parts of the arrays at once, and rank 0 the rest. Everything but destroying
// is collective.
class Hdf5Writer : Immovable {
 public:
  using Attribute = std::variant<std::uint64_t, double, std::string>;

  Hdf5Writer(Comm& comm, Output& output, const std::string& format, std::uint64_t version);
  ~Hdf5Writer();

  void set(const std::string& name, const Attribute& value);

  // The array is the ranks' parts in rank order. `produce(add)` calls add() with this rank's
  // `count` elements, one by one.
  template <class T, class Produce>
  void write(const std::string& name, std::uint64_t count, Produce produce) {
    begin_array(name, element_of<T>(), comm_.sum(count));
    ArrayCursor<T> cursor(*this);
    cursor.move_to(comm_.sum_before(count));
    produce([&](T value) { cursor.add(value); });
    cursor.flush();
    end_array();
  }

  // The same in steps, for ranks that have several ranges of an array. A cursor is local.
  void begin_array(const std::string& name, Element element, std::uint64_t size);
  template <class T>
  class ArrayCursor {
   public:
    explicit ArrayCursor(Hdf5Writer& file) : file_(file) {}

    void move_to(std::uint64_t index) {
      flush();
      index_ = index;
    }
    void add(T value) {
      *next_++ = value;
      if (next_ == chunk_.get() + chunk_size) flush();
    }
    void flush() {
      const auto count = static_cast<std::size_t>(next_ - chunk_.get());
      file_.put(index_, chunk_.get(), count);
      index_ += count;
      next_ = chunk_.get();
    }

   private:
    static constexpr std::size_t chunk_size = 2 * mib / sizeof(T);
    Hdf5Writer& file_;
    std::unique_ptr<T[]> chunk_{new T[chunk_size]};
    T* next_ = chunk_.get();
    std::uint64_t index_ = 0;
  };
  void put(std::uint64_t first, const void* values, std::size_t count);
  void end_array();

  void write(const std::string& name, Element element, const void* values, std::size_t count);

  // Closes the file, and reads it back from a file system. Then the output can be published.
  void finish();

 private:
  struct WrittenArray {
    std::string name;
    Element element;
    std::uint64_t size;
    std::vector<std::pair<std::uint64_t, std::uint64_t>> ranges = {};  // this rank's: first and end
    std::uint64_t checksum = 0;
  };
  void read_back(const std::string& path) const;

  Comm& comm_;
  Output& output_;
  std::unique_ptr<RangeWriter> file_;
  std::unique_ptr<Hdf5Header> header_;  // on rank 0
  std::uint64_t array_offset_ = 0;
  std::vector<WrittenArray> written_;
};

// Each rank reads on its own, so a damaged file cannot leave ranks waiting for each other inside
// the library. Failures throw DamagedData.
class Hdf5Reader : Immovable {
 public:
  explicit Hdf5Reader(const std::string& path) : Hdf5Reader(InputFile{path}) {}
  explicit Hdf5Reader(const InputFile& file);  // an object must have been listed
  ~Hdf5Reader();

  const std::string& path() const { return path_; }
  // Throws a plain Error for another kind of file, or one from a newer release.
  void require_format(const std::string& format, std::uint64_t newest_version) const;
  bool has(const std::string& attribute) const;
  std::uint64_t integer(const std::string& attribute) const;
  double real(const std::string& attribute) const;
  std::string text(const std::string& attribute) const;

  bool has_array(const std::string& array) const;
  std::vector<std::uint64_t> shape_of(const std::string& array) const;
  std::uint64_t rows_in_chunk(const std::string& array) const;  // 1 if it has no chunks
  // Of an array of one or two dimensions. Throws an Error if a value changes as an `element`.
  void read_block(const std::string& array, Element element, std::array<std::uint64_t, 2> first,
                  std::array<std::uint64_t, 2> count, void* to) const;
  std::uint64_t size_of(const std::string& array) const;
  std::size_t element_bytes(const std::string& array) const;
  std::uint64_t stored_checksum(const std::string& array) const;

  // Returns the range's part of the checksum.
  template <class T>
  std::uint64_t read(const std::string& array, std::uint64_t first, std::span<T> to) const {
    read(array, element_of<T>(), first, to.data(), to.size());
    return checksum_of(element_of<T>(), first, to.data(), to.size());
  }
  void read(const std::string& array, Element element, std::uint64_t first, void* to,
            std::size_t count) const;
  std::string read_bytes(
      const std::string& array) const;  // all of them, with their checksum checked
  [[noreturn]] void damaged(const std::string& reason) const { throw DamagedData(path_, reason); }

 private:
  std::int64_t checked(std::int64_t result) const;
  void read_attribute(const std::string& object, const std::string& name, std::int64_t type,
                      void* to) const;
  Hdf5Handle open_array(const std::string& name) const;

  std::string path_;
  std::unique_ptr<StoreDriver> driver_;  // unless it is in a file system
  std::optional<Hdf5Handle> file_;
};

// Collective. Runs `work`, which uses no collective; if it finds damage on any rank, all throw.
void agree_on_damage(Comm& comm, const std::string& path, FunctionRef<void()> work);

}  // namespace rankfold::detail
