#pragma once

#include <pybind11/pybind11.h>

namespace rankfold::python {

// The inner loop of a mapper: it runs one, and lists each key's values in their order.
class Grouper {
 public:
  explicit Grouper(pybind11::object mapper) : mapper_(std::move(mapper)) {}

  // Maps the records from `row` on. Returns true if it has stopped early, since it is full.
  bool add(const pybind11::list& records);
  pybind11::dict take();

  std::size_t row = 0;  // after an exception, that of its record

 private:
  void add_pair(PyObject* pair);

  pybind11::object mapper_;
  pybind11::dict groups_;
  std::size_t pairs_ = 0;
};

}  // namespace rankfold::python
