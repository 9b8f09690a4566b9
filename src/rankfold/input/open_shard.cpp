// Opens a shard: its file or pipe, then its layers of compression, and a ShardReader for each
// stream inside.

#include "rankfold/input/open_shard.h"

#include <algorithm>

#include "rankfold/input/files_ahead.h"

namespace rankfold::detail {
namespace {

// Without a pass, nothing is counted and bad records are ignored.
class OpenShard final : public ReadContext {
 public:
  OpenShard(Comm& comm, const InputOptions& options, const Shard& shard, Content content,
            Pass* pass = nullptr, std::uint64_t bytes_before = 0)
      : comm_(comm),
        options_(options),
        shard_(shard),
        content_(content),
        pass_(pass),
        bytes_before_(bytes_before) {}

  // Returns the bytes read from disk.
  std::uint64_t run(std::unique_ptr<FileSource> file, FunctionRef<void(ShardReader&)> visit) {
    const std::string name = name_of(shard_.file);
    if (shard_.file.pipe) {
      pipe_.emplace(*options_.pipes, shard_.file.path, name, pass_ == nullptr,
                    [this] { advanced(0); });
      open(*pipe_, name, visit);
      pipe_->finish(was_stopped_);
      return pipe_->position();
    }
    file_ = std::move(file);
    try {
      open(*file_, name, visit);
    } catch (const Error&) {
      file_->file().check_unchanged();  // the better explanation, if it fails
      throw;
    }
    file_->file().check_unchanged();
    return (was_stopped_ ? std::clamp(file_->position(), shard_.begin, shard_.end) : shard_.end) -
           shard_.begin;
  }

  void advanced(std::size_t bytes) override {
    if (pass_ == nullptr) return comm_.poll();
    if (comm_.is_root())
      pass_->reached(pipe_
                         ? pipe_->position()
                         : bytes_before_ + std::clamp(file_->position(), shard_.begin, shard_.end) -
                               shard_.begin);
    pass_->advanced(bytes);
  }

  void reject(FunctionRef<std::string()> describe) override {
    if (pass_ != nullptr) pass_->reject(describe);
  }

  bool reread(const std::string& name, FunctionRef<void(ShardReader&)> look) override {
    if (shard_.file.pipe) return false;
    return look_at_shard(comm_, options_, {.file = shard_.file, .end = shard_.file.bytes}, content_,
                         [&](ShardReader& shard_reader) {
                           if (shard_reader.name() != name) return;
                           look(shard_reader);
                           shard_reader.stop();
                         });
  }

  bool was_stopped() const { return was_stopped_; }

 private:
  void open(ByteSource& source, const std::string& name, FunctionRef<void(ShardReader&)> visit) {
    const Extent extent{shard_.begin, shard_.is_followed() ? shard_.end : UINT64_MAX};
    BufferedReader raw(source, options_.decompression.buffer_bytes);
    const auto open_streams = content_ == Content::text ? decompress_layers : decompress_by_name;
    was_stopped_ = !open_streams(
        raw, name, options_.decompression, [&](const std::string& stream_name, BufferedReader& in) {
          ShardReader shard_reader(stream_name, in, extent, options_.record_limit, content_, *this);
          visit(shard_reader);
          return !shard_reader.is_stopped();
        });
    advanced(0);
  }

  Comm& comm_;
  const InputOptions& options_;
  const Shard& shard_;
  Content content_;
  Pass* pass_;
  std::uint64_t bytes_before_;
  std::unique_ptr<FileSource> file_;
  std::optional<ReplayedPipe> pipe_;
  bool was_stopped_ = false;
};

}  // namespace

void read_shard(Pass& pass, const Shard& shard, std::unique_ptr<FileSource> file,
                std::uint64_t bytes_before, Content content,
                FunctionRef<void(ShardReader&)> visit) {
  const std::uint64_t bytes =
      OpenShard(pass.comm, pass.options, shard, content, &pass, bytes_before)
          .run(std::move(file), visit);
  pass.totals.bytes += bytes;
}

void read_shard(Pass& pass, const Shard& shard, FunctionRef<void(ShardReader&)> visit) {
  FilesAhead ahead(pass, {&shard, 1});
  read_shard(pass, shard, ahead.next(), 0, Content::text, visit);
}

bool look_at_shard(Comm& comm, const InputOptions& options, const Shard& shard, Content content,
                   FunctionRef<void(ShardReader&)> visit) {
  std::unique_ptr<FileSource> file = open_on_rank(shard.file, comm.rank());
  ReadAhead ahead = read_ahead_for(shard, options);
  ahead.is_sure = false;
  if (file) file->file().expect(ahead);
  OpenShard opened(comm, options, shard, content);
  opened.run(std::move(file), visit);
  return opened.was_stopped();
}

}  // namespace rankfold::detail
