#include "grouper.h"

namespace rankfold::python {

namespace py = pybind11;

void Grouper::add_pair(PyObject* pair) {
  if ((!PyTuple_Check(pair) && !PyList_Check(pair)) || PySequence_Fast_GET_SIZE(pair) != 2)
    throw py::type_error("a mapper yields pairs of a key and a value, but this one gave " +
                         std::string(py::repr(pair)).substr(0, 60));
  PyObject* const* const both = PySequence_Fast_ITEMS(pair);
  PyObject* values = PyDict_GetItemWithError(groups_.ptr(), both[0]);
  if (values == nullptr) {
    if (PyErr_Occurred() != nullptr) throw py::error_already_set();
    const py::list added;
    groups_[py::handle(both[0])] = added;
    values = added.ptr();
  }
  if (PyList_Append(values, both[1]) != 0) throw py::error_already_set();
  ++pairs_;
}

bool Grouper::add(const py::list& records) {
  constexpr std::size_t most_pairs = 1 << 21;
  for (; row < records.size(); ++row) {
    if (pairs_ >= most_pairs) return true;
    const py::object pairs = mapper_(records[row]);
    if (pairs.is_none()) continue;
    const py::iterator all = py::iter(pairs);
    while (const auto pair = py::reinterpret_steal<py::object>(PyIter_Next(all.ptr())))
      add_pair(pair.ptr());
    if (PyErr_Occurred() != nullptr) throw py::error_already_set();
  }
  return false;
}

py::dict Grouper::take() {
  pairs_ = 0;
  return std::exchange(groups_, {});
}

}  // namespace rankfold::python
