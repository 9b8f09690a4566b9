// Pairs are only appended while the mapper runs, and a counting sort groups them at the end. That
// is far quicker than a list for each key, most of which would lie outside the cache.

#include "grouper.h"

#include <algorithm>
#include <numeric>
#include <span>

#include "rankfold/base/public/integers.h"

namespace rankfold::python {
namespace {

namespace py = pybind11;

constexpr char integers_tag = 0;  // no pickle starts with it

std::optional<std::int64_t> short_integer_in(PyObject* value) {
  if (!PyLong_CheckExact(value)) return std::nullopt;
  int overflow = 0;
  const std::int64_t integer = PyLong_AsLongAndOverflow(value, &overflow);
  return overflow == 0 ? std::optional(integer) : std::nullopt;
}

py::list list_of(std::span<PyObject* const> values) {
  py::list all(values.size());
  for (py::ssize_t i = 0; PyObject* const value : values)
    PyList_SET_ITEM(all.ptr(), i++, Py_NewRef(value));
  return all;
}

}  // namespace

KeyNumbers::TextSlot& KeyNumbers::slot_for(const std::array<std::uint64_t, 3>& words) {
  const Uint128 product = Uint128{words[0] ^ 0xa0761d6478bd642f} *
                          (words[1] ^ words[2] * 0x9e3779b97f4a7c15 ^ 0xe7037ed1a0b428db);
  for (auto at = static_cast<std::size_t>(product ^ product >> 64U);; ++at) {
    TextSlot& slot = slots_[at & (slots_.size() - 1)];
    if (((slot.words[0] ^ words[0]) | (slot.words[1] ^ words[1]) | (slot.words[2] ^ words[2])) ==
            0 ||
        slot.words[2] == 0)
      return slot;
  }
}

std::uint32_t KeyNumbers::add(PyObject* key) {
  keys.append(key);
  return static_cast<std::uint32_t>(keys.size() - 1);
}

std::uint32_t KeyNumbers::number_of(PyObject* key) {
  py::ssize_t size = 0;
  const char* const text = PyUnicode_Check(key) ? PyUnicode_AsUTF8AndSize(key, &size) : "";
  if (text == nullptr) throw py::error_already_set();
  if (size == 0 || size > 23) {
    if (PyObject* const known = PyDict_GetItemWithError(others_.ptr(), key))
      return static_cast<std::uint32_t>(PyLong_AsLong(known));
    if (PyErr_Occurred() != nullptr) throw py::error_already_set();
    others_[py::handle(key)] = keys.size();
    return add(key);
  }
  const auto bytes = static_cast<std::size_t>(size);
  const detail::TwoWords start = detail::load_short({text, std::min<std::size_t>(bytes, 16)});
  const Uint128 first = bytes >= 16
                            ? std::bit_cast<Uint128>(start)
                            : std::bit_cast<Uint128>(start) & ((Uint128{1} << (8 * bytes)) - 1);
  std::uint64_t last = 0;
  if (bytes > 16) std::memcpy(&last, text + 16, bytes - 16);
  const std::array words{static_cast<std::uint64_t>(first),
                         static_cast<std::uint64_t>(first >> 64U), last | (bytes + 1) << 56U};
  TextSlot& slot = slot_for(words);
  if (slot.words[2] != 0) return slot.number;
  const std::uint32_t number = add(key);
  slot = {words, number};
  if (2 * keys.size() < slots_.size()) return number;
  for (const TextSlot& old :
       std::exchange(slots_, std::vector<TextSlot>(4 * std::bit_floor(keys.size())))) {
    if (old.words[2] != 0) slot_for(old.words) = old;
  }
  return number;
}

bool Grouper::fold(std::uint32_t number, PyObject* value) {
  std::optional<std::int64_t> integer = short_integer_in(value);
  if (!integer) return false;
  if (number >= totals_.size()) totals_.resize(2 * std::size_t{number} + 1);
  std::optional<std::int64_t>& total = totals_[number];
  if (total && aggregate_[0] != 's')
    integer = aggregate_ == "min" ? std::min(*total, *integer) : std::max(*total, *integer);
  else if (total && __builtin_add_overflow(*total, *integer, &*integer))
    return false;
  total = integer;
  return true;
}

void Grouper::add_pair(const py::handle& key, const py::handle& value) {
  const std::uint32_t number = numbers_.number_of(key.ptr());
  if (aggregate_.empty() || !fold(number, value.ptr()))
    pairs_.emplace_back(number, py::reinterpret_borrow<py::object>(value));
}

bool Grouper::add(const py::list& records) {
  const std::size_t most_pairs = aggregate_.empty() ? 1 << 21 : 1 << 14;
  for (const std::size_t count = records.size(); row < count; ++row) {
    if (pairs_.size() >= most_pairs || numbers_.keys.size() >= 1 << 20) return true;
    const auto pairs = py::reinterpret_steal<py::object>(PyObject_CallOneArg(
        mapper_.ptr(), PyList_GET_ITEM(records.ptr(), static_cast<py::ssize_t>(row))));
    if (!pairs) throw py::error_already_set();
    if (pairs.is_none()) continue;
    const py::iterator all = py::iter(pairs);
    while (const auto pair = py::reinterpret_steal<py::object>(PyIter_Next(all.ptr()))) {
      if ((!PyTuple_Check(pair.ptr()) && !PyList_Check(pair.ptr())) || Py_SIZE(pair.ptr()) != 2)
        throw py::type_error("a mapper yields pairs of a key and a value, but this one gave " +
                             std::string(py::str(py::repr(pair)[py::slice(0, 60, 1)])));
      add_pair(PySequence_Fast_ITEMS(pair.ptr())[0], PySequence_Fast_ITEMS(pair.ptr())[1]);
    }
    if (PyErr_Occurred() != nullptr) throw py::error_already_set();
  }
  return false;
}

template <class Visit>
void Grouper::take_groups(Visit visit) {
  const py::list keys = std::exchange(numbers_, {}).keys;
  std::vector<std::uint32_t> ends(keys.size());
  for (const auto& pair : pairs_) ++ends[pair.first];
  std::exclusive_scan(ends.begin(), ends.end(), ends.begin(), 0U);
  std::vector<PyObject*> values(pairs_.size());
  for (const auto& [number, value] : pairs_) values[ends[number]++] = value.ptr();
  for (std::size_t number = 0, start = 0; number < ends.size(); start = ends[number++])
    visit(keys[number], std::span(values).subspan(start, ends[number] - start));
  pairs_.clear();
}

py::tuple Grouper::take_lists() {
  const py::list keys = numbers_.keys;
  py::list lists;
  take_groups(
      [&](const py::handle&, std::span<PyObject* const> values) { lists.append(list_of(values)); });
  return py::make_tuple(keys, lists);
}

py::tuple Grouper::take_encoded(const py::function& pickled) {
  constexpr std::size_t most_integers = 1 << 14;
  py::list keys;
  py::list parts;
  Bytes bytes;
  const auto add_part = [&](const py::handle& key, const py::handle& part) {
    keys.append(key);
    parts.append(part);
  };
  take_groups([&](const py::handle& key, std::span<PyObject* const> values) {
    for (std::size_t count = 0; !values.empty(); values = values.subspan(count)) {
      bytes.clear();
      bytes.push_back(integers_tag);
      for (count = 0; count < std::min(values.size(), most_integers); ++count) {
        const auto integer = short_integer_in(values[count]);
        if (!integer) break;
        bytes.append_varint(static_cast<std::uint64_t>(*integer));
      }
      if (count < std::min(values.size(), most_integers)) {
        for (const py::handle part : pickled(list_of(values))) add_part(key, part);
        return;
      }
      add_part(key, py::bytes(bytes.data(), bytes.size()));
    }
  });
  return py::make_tuple(keys, parts);
}

py::tuple Grouper::take_folded() {
  const py::list known = std::exchange(numbers_, {}).keys;
  py::list keys;
  py::list values;
  for (std::size_t number = 0; const auto& total : std::exchange(totals_, {})) {
    if (total) keys.append(known[number]), values.append(*total);
    ++number;
  }
  for (const auto& [number, value] : pairs_) keys.append(known[number]), values.append(value);
  pairs_.clear();
  return py::make_tuple(keys, values);
}

py::object decode_values(const py::bytes& encoded) {
  static const py::handle unpickle =
      py::object(py::module_::import("pickle").attr("loads")).release();
  const std::string_view bytes = encoded;
  if (bytes[0] != integers_tag) return unpickle(encoded);
  py::list values(
      std::ranges::count_if(bytes.substr(1), [](char byte) { return (byte & 0x80) == 0; }));
  const char* at = bytes.data() + 1;
  for (py::ssize_t i = 0; at < bytes.end(); ++i)
    PyList_SET_ITEM(values.ptr(), i,
                    py::int_(static_cast<std::int64_t>(detail::get_varint(at))).release().ptr());
  return values;
}

}  // namespace rankfold::python
