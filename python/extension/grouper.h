#pragma once

#include <pybind11/pybind11.h>

#include <optional>
#include <vector>

#include "rankfold/base/public/bytes.h"

namespace rankfold::python {

// Numbers keys in the order in which they come. Short texts, the commonest keys, are held in the
// table itself, so that finding one touches no Python object.
class KeyNumbers {
 public:
  std::uint32_t number_of(PyObject* key);

  pybind11::list keys;

 private:
  struct TextSlot {
    std::array<std::uint64_t, 3> words;  // the text, and in the last byte its size + 1
    std::uint32_t number;
  };

  TextSlot& slot_for(const std::array<std::uint64_t, 3>& words);
  std::uint32_t add(PyObject* key);

  std::vector<TextSlot> slots_ = std::vector<TextSlot>(1024);
  pybind11::dict others_;
};

// The inner loop of a mapper: it runs one, and groups the values by their keys.
class Grouper {
 public:
  // With an aggregate (sum, min or max), integers are folded at once.
  Grouper(pybind11::object mapper, std::string aggregate)
      : mapper_(std::move(mapper)), aggregate_(std::move(aggregate)) {}

  // Maps the records from `row` on. Returns true if it has stopped early, since it is full.
  bool add(const pybind11::list& records);
  void add_pair(const pybind11::handle& key, const pybind11::handle& value);

  // Each empties it, and gives a list of keys and one of values: the list of each key's values;
  pybind11::tuple take_lists();
  // bytes for decode_values(), where `pickled` makes those of a list that has more than integers;
  pybind11::tuple take_encoded(const pybind11::function& pickled);
  // or values that are still to be folded. In the last two a key may repeat.
  pybind11::tuple take_folded();

  std::size_t row = 0;  // after an exception, that of its record

 private:
  bool fold(std::uint32_t number, PyObject* value);
  template <class Visit>
  void take_groups(Visit visit);

  pybind11::object mapper_;
  std::string aggregate_;
  KeyNumbers numbers_;
  std::vector<std::optional<std::int64_t>> totals_;  // by number
  std::vector<std::pair<std::uint32_t, pybind11::object>> pairs_;
};

pybind11::object decode_values(const pybind11::bytes& encoded);

}  // namespace rankfold::python
