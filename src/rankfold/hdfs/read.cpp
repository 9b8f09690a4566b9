// The commands of `hadoop fs` that print files.

#include <fcntl.h>

#include "rankfold/compress/codec.h"
#include "rankfold/formats/hadoop/sequence_file.h"
#include "rankfold/formats/hadoop/writable.h"
#include "rankfold/hdfs/file_bytes.h"
#include "rankfold/hdfs/shell.h"

namespace rankfold::detail::hdfs {
namespace {

constexpr std::size_t longest_record = gib;

class StopAtBadRecord final : public ReadContext {
  void advanced(std::size_t /*bytes*/) override {}
  void reject(FunctionRef<std::string()> describe) override { throw Error(describe()); }
  bool reread(const std::string& /*name*/, FunctionRef<void(ShardReader&)> /*look*/) override {
    return false;
  }
};

void print_sequence_file(BufferedReader& in, const std::string& name) {
  StopAtBadRecord owner;
  ShardReader shard(name, in, {}, longest_record, Content::binary, owner);
  SequenceFile file(shard);
  std::string lines;
  file.read([&](std::string_view key, std::string_view value) {
    lines += writable_as_text(file.key_type(), key) + '\t' +
             writable_as_text(file.value_type(), value) + '\n';
    if (lines.size() < mib) return;
    print(lines);
    lines.clear();
  });
  print(lines);
}

void print_end(const Path& path, bool is_head) {
  if (is_directory(path)) fail(path, "Is a directory");
  const std::uint64_t size = std::filesystem::file_size(path.local);
  std::string bytes(std::min<std::uint64_t>(size, kib), '\0');
  File::open(path.local, O_RDONLY, path.shown)
      .read_at(is_head ? 0 : size - bytes.size(), bytes.data(), bytes.size());
  print(bytes);
}

}  // namespace

void show_bytes(ShellCall& call) {
  call.for_each_existing(
      [](const Path& path) { read_bytes(path, [](std::string_view bytes) { print(bytes); }); });
}

void show_text(ShellCall& call) {
  call.for_each_existing([](const Path& path) {
    if (is_directory(path)) fail(path, "Is a directory");
    FileSource file(path.local.string());
    BufferedReader in(file);
    const std::string_view head = in.peek(kib);
    if (head.starts_with("SEQ\6")) return print_sequence_file(in, path.shown);
    if (head.starts_with("Obj\1")) fail(path, "Avro files are not supported");
    const auto show = [](std::string_view bytes) { print(bytes); };
    const Codec codec = recognize_codec(head, path.shown);
    if (codec == Codec::none) return read_bytes(path, show);
    read_all(*decompress(codec, in, path.shown, 2 * gib), show);
  });
}

void show_head(ShellCall& call) {
  call.for_each_existing([](const Path& path) { print_end(path, true); });
}

void show_tail(ShellCall& call) {
  call.for_each_existing([](const Path& path) { print_end(path, false); });
}

}  // namespace rankfold::detail::hdfs
