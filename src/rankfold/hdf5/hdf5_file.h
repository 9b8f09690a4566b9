#pragma once

// HDF5 files of one-dimensional arrays, with attributes on the root group.

#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <variant>
#include <vector>

#include "rankfold/comm/public/comm.h"
#include "rankfold/output/output.h"

namespace rankfold {

enum class Element { u8, u32, u64, f64 };

template <class T>
constexpr Element element_of() {
  if constexpr (std::same_as<T, double>) return Element::f64;
  static_assert(std::same_as<T, double> || std::same_as<T, char> ||
                std::same_as<T, std::uint32_t> || std::same_as<T, std::uint64_t>);
  if constexpr (sizeof(T) == 1) return Element::u8;
  return sizeof(T) == 4 ? Element::u32 : Element::u64;
}

constexpr std::size_t bytes_in(Element element) {
  if (element == Element::u8) return 1;
  return element == Element::u32 ? 4 : 8;
}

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
  bool close() { return id_ < 0 || close_(std::exchange(id_, -1)) >= 0; }

 private:
  std::int64_t id_ = -1;
  int (*close_)(std::int64_t) = nullptr;
};

class Hdf5Header;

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
    begin_array(name, element_of<T>(), count);
    std::vector<T> chunk(std::min<std::uint64_t>(count, 2 * mib / sizeof(T)));
    std::size_t filled = 0;
    produce([&](T value) {
      chunk[filled] = value;
      if (++filled == chunk.size()) append(chunk.data(), std::exchange(filled, 0));
    });
    append(chunk.data(), filled);
    end_array();
  }

  void write(const std::string& name, Element element, const void* values, std::size_t count);

  // Closes the file and reads it back. Then the output can be published.
  void finish();

 private:
  struct Written {
    std::string name;
    Element element;
    std::uint64_t first;
    std::uint64_t count = 0;
    std::uint64_t checksum = 0;
  };
  void begin_array(const std::string& name, Element element, std::uint64_t count);
  void append(const void* values, std::size_t count);
  void end_array();
  void read_back() const;

  Comm& comm_;
  Output& output_;
  File file_;
  std::unique_ptr<Hdf5Header> header_;  // on rank 0
  std::uint64_t array_offset_ = 0;
  std::vector<Written> written_;
};

// Each rank reads on its own, so a damaged file cannot leave ranks waiting for each other inside
// the library. Failures throw DamagedData.
class Hdf5Reader : Immovable {
 public:
  explicit Hdf5Reader(const std::string& path);

  const std::string& path() const { return path_; }
  // Throws a plain Error for another kind of file, or one from a newer release.
  void require_format(const std::string& format, std::uint64_t newest_version) const;
  bool has(const std::string& attribute) const;
  std::uint64_t integer(const std::string& attribute) const;
  double real(const std::string& attribute) const;
  std::string text(const std::string& attribute) const;

  bool has_array(const std::string& array) const;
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
  [[noreturn]] void damaged(const std::string& reason) const { throw DamagedData(path_, reason); }

 private:
  std::int64_t checked(std::int64_t result) const;
  void read_attribute(const std::string& object, const std::string& name, std::int64_t type,
                      void* to) const;
  Hdf5Handle open_array(const std::string& name) const;

  std::string path_;
  std::optional<Hdf5Handle> file_;
};

}  // namespace rankfold
