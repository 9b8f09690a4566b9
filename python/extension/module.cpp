// The extension rankfold._native, which _native.pyi describes. It links neither MPI nor the engine.

#include <sys/prctl.h>

#include <csignal>
#include <deque>

#include "export.h"
#include "grouper.h"
#include "import.h"

namespace rankfold::python {
namespace {

namespace py = pybind11;
using detail::ArrowNode;

std::string_view bytes_in(const py::buffer_info& buffer) {
  return {static_cast<const char*>(buffer.ptr),
          static_cast<std::size_t>(buffer.size * buffer.itemsize)};
}

py::bytes unpacked(std::string_view bits, std::size_t count) {
  std::string truths(count, '\0');
  for (std::size_t i = 0; i < count; ++i) truths[i] = detail::bit_at(bits.data(), i) ? 1 : 0;
  return truths;
}

// In Python, validity and booleans have a byte for each row.
py::object array_of(const ArrowNode& node, const py::object& whole, const char* start,
                    const py::object& array_type) {
  py::list buffers;
  for (const std::string_view buffer : std::span(node.buffers).subspan(1)) {
    const py::ssize_t first = buffer.data() - start;
    buffers.append(node.format == "b" ? py::object(unpacked(buffer, node.length))
                                      : whole[py::slice(first, first + std::ssize(buffer), 1)]);
  }
  py::list children;
  for (const ArrowNode& child : node.children)
    children.append(array_of(child, whole, start, array_type));
  const bool has_nulls = node.nulls > 0 && node.format != "n";
  return array_type(node.format, node.name, node.length,
                    has_nulls ? py::object(unpacked(node.buffers[0], node.length)) : py::none(),
                    buffers, children);
}

class ArrayParts {
 public:
  ArrowNode node_of(const py::handle& array) {
    ArrowNode node{array.attr("format").cast<std::string>(), array.attr("name").cast<std::string>(),
                   array.attr("length").cast<std::size_t>()};
    const py::object valid = array.attr("valid");
    node.nulls = valid.is_none() ? 0 : 1;
    node.buffers.push_back(valid.is_none() ? "" : packed(valid));
    for (const py::handle buffer : array.attr("buffers"))
      node.buffers.push_back(node.format == "b" ? packed(buffer) : held(buffer));
    for (const py::handle child : array.attr("children")) node.children.push_back(node_of(child));
    return node;
  }

 private:
  std::string_view held(const py::handle& buffer) {
    return bytes_in(buffers_.emplace_back(buffer.cast<py::buffer>().request()));
  }
  std::string_view packed(const py::handle& truths) {
    detail::BitmapBuilder& bits = bitmaps_.emplace_back();
    for (const char truth : held(truths)) bits.add(truth != 0);
    return bits.view();
  }

  std::deque<py::buffer_info> buffers_;
  std::deque<detail::BitmapBuilder> bitmaps_;
};

template <class Struct, class Fill>
py::capsule capsule_of(const char* name, Fill fill) {
  auto exported = std::make_unique<Released<Struct>>();
  fill(*exported);
  const auto destroy = [](PyObject* owner) {
    delete static_cast<Released<Struct>*>(PyCapsule_GetPointer(owner, PyCapsule_GetName(owner)));
  };
  py::capsule capsule(exported.release(), name, +destroy);
  return capsule;
}

template <class Struct>
Struct& struct_in(const py::handle& capsule, const char* name) {
  void* const pointer = PyCapsule_GetPointer(capsule.ptr(), name);
  if (pointer == nullptr) throw py::error_already_set();
  return *static_cast<Struct*>(pointer);
}

VisitMessage calling(const py::function& visit) {
  return [&visit](std::string_view message) {
    visit(py::memoryview::from_memory(message.data(), std::ssize(message)));
  };
}

// A consumer may call it, and release it, on any thread.
py::capsule stream_of(const Message& first, const py::iterator& rest) {
  const std::shared_ptr<py::object> held(new py::object(rest), [](py::object* iterator) {
    if (Py_IsInitialized() == 0) return;
    const py::gil_scoped_acquire locked;
    delete iterator;
  });
  const auto next = [held]() -> Message {
    const py::gil_scoped_acquire locked;
    const auto message = py::reinterpret_steal<py::object>(PyIter_Next(held->ptr()));
    if (message) return message.cast<Message>();
    if (PyErr_Occurred() == nullptr) return nullptr;
    throw std::runtime_error(py::str(py::error_already_set().value()));
  };
  return capsule_of<ArrowArrayStream>(
      "arrow_array_stream", [&](ArrowArrayStream& out) { export_stream(first, next, out); });
}

void cut_stream(const py::handle& capsule, const py::function& visit) {
  auto& stream = struct_in<ArrowArrayStream>(capsule, "arrow_array_stream");
  const auto call = [&](auto get, auto& out) {
    const py::gil_scoped_release unlocked;
    if (get(&stream, &out) == 0) return out.release != nullptr;
    const char* const reason = stream.get_last_error(&stream);
    throw std::runtime_error(reason != nullptr ? reason : "an Arrow stream has failed");
  };
  Released<ArrowSchema> schema;
  call(stream.get_schema, schema);
  import_array(schema, nullptr, calling(visit));
  while (true) {
    Released<ArrowArray> array;
    if (!call(stream.get_next, array)) return;
    import_array(schema, &array, calling(visit));
  }
}

void cut_array(const py::handle& array, const py::function& visit) {
  ArrayParts parts;
  const ArrowNode node = parts.node_of(array);
  Released<ArrowSchema> schema;
  Released<ArrowArray> exported;
  export_schema(node, schema);
  export_array(node, nullptr, exported);
  import_array(schema, &exported, calling(visit));
}

// A string that repeats a recent one is the same object, which saves most of a column's memory.
py::list unpack_strings(const py::buffer& offsets, const py::buffer& bytes, bool is_text) {
  const py::buffer_info of_offsets = offsets.request();
  const py::buffer_info of_bytes = bytes.request();
  const auto* const ends = static_cast<const std::int32_t*>(of_offsets.ptr);
  py::list strings(bytes_in(of_offsets).size() / sizeof *ends - 1);
  std::array<std::pair<std::string_view, PyObject*>, 1024> recent{};
  for (py::ssize_t i = 0, count = std::ssize(strings); i < count; ++i) {
    const std::string_view text(bytes_in(of_bytes).data() + ends[i],
                                bytes_in(of_bytes).data() + ends[i + 1]);
    auto& [known, string] =
        recent[text.size() <= 32 ? std::hash<std::string_view>()(text) % recent.size() : 0];
    string = string != nullptr && known == text
                 ? Py_NewRef(string)
                 : (is_text ? PyUnicode_FromStringAndSize : PyBytes_FromStringAndSize)(
                       text.data(), std::ssize(text));
    if (string == nullptr) throw py::error_already_set();
    known = text;
    PyList_SET_ITEM(strings.ptr(), i, string);
  }
  return strings;
}

py::list pack_strings(const py::list& strings) {
  Bytes offsets;
  Bytes bytes;
  offsets.append_fixed(std::int64_t{0});
  for (const py::handle string : strings) {
    py::ssize_t size = 0;
    const bool is_bytes = PyBytes_Check(string.ptr());
    const char* const start =
        is_bytes ? PyBytes_AS_STRING(string.ptr()) : PyUnicode_AsUTF8AndSize(string.ptr(), &size);
    if (start == nullptr) throw py::error_already_set();
    bytes.append(
        {start, static_cast<std::size_t>(is_bytes ? PyBytes_GET_SIZE(string.ptr()) : size)});
    offsets.append_fixed<std::uint64_t>(bytes.size());
  }
  return py::make_tuple(std::make_shared<Bytes>(std::move(offsets)),
                        std::make_shared<Bytes>(std::move(bytes)));
}

void define_messages(py::module_& module) {
  py::class_<Bytes, Message>(module, "Message", py::buffer_protocol())
      .def(py::init([](std::size_t size) {
        auto message = std::make_shared<Bytes>();
        message->end_at(message->room(size) + size);
        return message;
      }))
      .def_buffer([](Bytes& message) {
        return py::buffer_info(reinterpret_cast<std::uint8_t*>(message.room(0) - message.size()),
                               std::ssize(message.view()));
      });
  module.def("parse", [](const Message& message, const py::object& array_type) {
    return array_of(detail::parse_message(message->view()), py::memoryview(py::cast(message)),
                    message->data(), array_type);
  });
  module.def("export_array", [](const Message& message) {
    const ArrowNode node = detail::parse_message(message->view());
    return py::make_tuple(capsule_of<ArrowSchema>(
                              "arrow_schema", [&](ArrowSchema& out) { export_schema(node, out); }),
                          capsule_of<ArrowArray>("arrow_array", [&](ArrowArray& out) {
                            export_array(node, message, out);
                          }));
  });
  module.def("export_stream", stream_of);
  module.def("cut_capsules",
             [](const py::handle& schema, const py::handle& array, const py::function& visit) {
               import_array(struct_in<ArrowSchema>(schema, "arrow_schema"),
                            &struct_in<ArrowArray>(array, "arrow_array"), calling(visit));
             });
  module.def("cut_stream", cut_stream);
  module.def("cut_array", cut_array);
  module.def("unpack_strings", unpack_strings);
  module.def("pack_strings", pack_strings);
}

}  // namespace

PYBIND11_MODULE(_native, module) {
  define_messages(module);
  py::class_<Grouper>(module, "Grouper")
      .def(py::init<py::object, std::string>())
      .def("add", &Grouper::add)
      .def("add_pair", &Grouper::add_pair)
      .def("take_lists", &Grouper::take_lists)
      .def("take_encoded", &Grouper::take_encoded)
      .def("take_folded", &Grouper::take_folded)
      .def_readwrite("row", &Grouper::row);
  module.def("decode_values", decode_values);
  module.def("die_with_parent", [] { prctl(PR_SET_PDEATHSIG, SIGKILL); });
}

}  // namespace rankfold::python
