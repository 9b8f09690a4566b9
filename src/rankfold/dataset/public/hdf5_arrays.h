#pragma once

#include <span>

#include "rankfold/dataset/public/source.h"
#include "rankfold/hdf5/hdf5_file.h"

namespace rankfold {

// Which part of an HDF5 array of one or two dimensions to read.
struct ArraySlice {
  struct Range {
    std::uint64_t begin = 0;
    std::optional<std::uint64_t> end = std::nullopt;  // else the array's
  };
  std::string name;
  Range rows = {};
  Range columns = {};
};

// Valid during one call of a mapper. In one dimension, a row has one value.
template <class T>
struct ArrayRow {
  std::uint64_t index;  // in the whole array
  std::span<const T> values;
};

// An HDF5 file that a job is writing: one-dimensional arrays of numbers. Both are collective.
class Hdf5Arrays {
 public:
  Hdf5Arrays(Comm& comm, detail::Hdf5Writer& file) : comm_(comm), file_(file) {}

  // `numbers_of(key, value, add)` calls add() with any number of elements for each pair. It sees
  // each pair twice, first to count them.
  template <class T, class K, class V, class NumbersOf>
  void write(const std::string& name, const Dataset<K, V>& dataset, NumbersOf numbers_of) {
    using namespace detail;
    const auto named = dataset.operation("writing an array");
    const auto lengths = dataset.segment_lengths([&](const K& key, const V& value) {
      std::uint64_t count = 0;
      const auto count_one = [&count](auto /*number*/) { ++count; };
      numbers_of(key, value, count_one);
      return count;
    });
    const SegmentPlaces places = place_segments(comm_, lengths);
    file_.begin_array(name, element_of<T>(), places.total);
    Hdf5Writer::ArrayCursor<T> cursor(file_);
    auto start = places.starts.begin();
    OnSegment observer([&](std::uint32_t) { cursor.move_to(*start++); });
    const auto add = [&cursor]<class Number>(Number number) {
      static_assert(converts<T, Number>(), "an array of integers cannot hold a fraction");
      cursor.add(converted<T>(number));
    };
    dataset.pass(Order::needed, observer,
                 [&](const K& key, const V& value) { numbers_of(key, value, add); });
    cursor.flush();
    file_.end_array();
  }

  template <class T>
  void write(const std::string& name, const std::vector<T>& numbers) {  // rank 0's
    file_.write(name, detail::element_of<T>(), numbers.data(),
                comm_.is_root() ? numbers.size() : 0);
  }

 private:
  Comm& comm_;
  detail::Hdf5Writer& file_;
};

}  // namespace rankfold
