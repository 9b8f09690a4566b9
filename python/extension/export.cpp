#include "export.h"

#include <cerrno>
#include <deque>

namespace rankfold::python {
namespace {

using detail::ArrowNode;

template <class Struct>
struct ExportedChildren {
  std::deque<Released<Struct>> children;
  std::vector<Struct*> pointers;

  Struct& add() { return *pointers.emplace_back(&children.emplace_back()); }
};

struct ExportedSchema : ExportedChildren<ArrowSchema> {
  std::string format;
  std::string name;
};

struct ExportedArray : ExportedChildren<ArrowArray> {
  Message owner;
  std::vector<const void*> buffers;
};

struct ExportedStream {
  Message first;
  std::function<Message()> next;
  std::string error = {};
};

template <class Data, class Struct>
void release_data(Struct* exported) {
  delete static_cast<Data*>(exported->private_data);
  exported->release = nullptr;
}

ExportedStream& data_of(ArrowArrayStream* stream) {
  return *static_cast<ExportedStream*>(stream->private_data);
}

int give_schema(ArrowArrayStream* stream, ArrowSchema* out) {
  export_schema(detail::parse_message(data_of(stream).first->view()), *out);
  return 0;
}

int give_next(ArrowArrayStream* stream, ArrowArray* out) {
  try {
    out->release = nullptr;
    if (const Message message = data_of(stream).next())
      export_array(detail::parse_message(message->view()), message, *out);
    return 0;
  } catch (const std::exception& error) {
    data_of(stream).error = error.what();
    return EIO;
  }
}

}  // namespace

void export_schema(const ArrowNode& node, ArrowSchema& out, bool is_nullable) {
  auto* const data = new ExportedSchema{{}, node.format == "j" ? "u" : node.format, node.name};
  // A map's entries and their keys are never null.
  for (const ArrowNode& child : node.children) {
    const bool is_key = !is_nullable && data->pointers.empty();
    export_schema(child, data->add(), node.format != "+m" && !is_key);
  }
  out = {.format = data->format.c_str(),
         .name = data->name.c_str(),
         .metadata = nullptr,
         .flags = is_nullable ? nullable_flag : 0,
         .n_children = std::ssize(data->pointers),
         .children = data->pointers.data(),
         .dictionary = nullptr,
         .release = release_data<ExportedSchema>,
         .private_data = data};
}

void export_array(const ArrowNode& node, const Message& owner, ArrowArray& out) {
  auto* const data = new ExportedArray{{}, owner, {}};
  for (const std::string_view buffer : node.buffers) data->buffers.push_back(buffer.data());
  if (node.nulls == 0) data->buffers[0] = nullptr;
  for (const ArrowNode& child : node.children) export_array(child, owner, data->add());
  const bool is_null = node.format == "n";
  out = {.length = static_cast<std::int64_t>(node.length),
         .null_count = static_cast<std::int64_t>(is_null ? node.length : node.nulls),
         .offset = 0,
         .n_buffers = is_null ? 0 : std::ssize(data->buffers),
         .n_children = std::ssize(data->pointers),
         .buffers = data->buffers.data(),
         .children = data->pointers.data(),
         .dictionary = nullptr,
         .release = release_data<ExportedArray>,
         .private_data = data};
}

void export_stream(Message first, std::function<Message()> next, ArrowArrayStream& out) {
  out = {.get_schema = give_schema,
         .get_next = give_next,
         .get_last_error = [](ArrowArrayStream* stream) { return data_of(stream).error.c_str(); },
         .release = release_data<ExportedStream>,
         .private_data = new ExportedStream{std::move(first), std::move(next)}};
}

}  // namespace rankfold::python
