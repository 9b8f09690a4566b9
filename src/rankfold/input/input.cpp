#include "rankfold/input/input.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <set>

#include "rankfold/base/public/hash.h"
#include "rankfold/base/public/sizes.h"
#include "rankfold/comm/agreement.h"
#include "rankfold/comm/launcher.h"
#include "rankfold/store/file_store.h"

namespace rankfold::detail {
namespace {

std::uint64_t fingerprint_of(const std::vector<InputFile>& files) {
  std::uint64_t fingerprint = 0;
  for (const InputFile& file : files) {  // checkpoints hold it, so this is part of their format
    const std::string path = std::filesystem::absolute(file.path).lexically_normal();
    fingerprint = hash_bytes(
        encode_value(std::tuple(fingerprint, path, file.bytes, file.modified_ns, file.pipe)));
  }
  return fingerprint;
}

std::string signature_of(const InputFile& file) {
  std::string bytes(std::min<std::uint64_t>(file.bytes, signature_bytes), '\0');
  FileSource(file).file().read_at(0, bytes.data(), bytes.size());
  return bytes;
}

// A MapFile is a directory of SequenceFiles, of which only `data` holds records.
void drop_map_file_indexes(std::vector<InputFile>& files) {
  namespace fs = std::filesystem;
  const auto is_sequence = [](const InputFile& file) {
    return !file.pipe && signature_of(file).starts_with("SEQ\6");
  };
  std::set<fs::path> map_files;
  for (const InputFile& file : files) {
    if (file.path.ends_with("/index") && is_sequence(file))
      map_files.insert(fs::path(file.path).parent_path());
  }
  std::set<std::string> dropped;
  for (const InputFile& file : files) {
    if (!file.path.ends_with("/data")) continue;
    const fs::path directory = fs::path(file.path).parent_path();
    if (map_files.contains(directory)) dropped.insert({directory / "index", directory / "bloom"});
  }
  std::erase_if(files, [&](const InputFile& file) { return dropped.contains(file.path); });
}

// Ends an unpack() early.
struct Found {};

}  // namespace

// One pass over one shard. Without a listener it is only a look.
class Input::Visit : public PieceOwner {
 public:
  Visit(Input& input, const Shard& shard, std::uint64_t mark, Content content, Listener* listener)
      : input_(input), shard_(shard), mark_(mark), content_(content), listener_(listener) {}

  // `share` is the shard's range within this rank's progress. Returns the bytes read from disk.
  std::uint64_t run(FunctionRef<void(Piece&)> visit, std::pair<double, double> share = {}) {
    share_ = share;
    const std::string& path = shard_.file.path;
    if (shard_.file.pipe) {
      const std::string name = path == "-" ? "standard input" : path;
      PipeSource pipe(
          path == "-" ? File::copy_of(STDIN_FILENO, name) : File::open(path, O_RDONLY | O_NONBLOCK),
          [this] { advanced(0); });
      open(pipe, name, visit);
      return pipe.position();
    }
    FileSource file(shard_.file, mark_);
    file_ = &file;
    try {
      open(file, path, visit);
    } catch (const Error&) {
      file.file().check_unchanged();  // the better explanation, if it fails
      throw;
    }
    file.file().check_unchanged();
    file_ = nullptr;
    return shard_.end - shard_.begin;
  }

  void advanced(std::size_t bytes) override {
    unreported_ += bytes;
    if (bytes > 0 && unreported_ < std::min(input_.options_.unpack.buffer_bytes, 16 * kib)) return;
    if (listener_ != nullptr && file_ != nullptr && shard_.end > shard_.begin) {
      const double done =
          static_cast<double>(std::clamp(file_->position(), shard_.begin, shard_.end) -
                              shard_.begin) /
          static_cast<double>(shard_.end - shard_.begin);
      input_.report_.progress().set_fraction(std::lerp(share_.first, share_.second, done));
    }
    input_.comm_.poll();
    if (listener_ != nullptr) listener_->consumed(unreported_);
    unreported_ = 0;
  }

  void reject(FunctionRef<std::string()> describe) override {
    if (listener_ == nullptr) return;
    if (!input_.options_.skip_bad) throw Error(describe() + " (--skip-bad skips such records)");
    if (!input_.counted_) input_.report_.skipped(shard_.index, describe);
  }

  bool reread(const std::string& name, FunctionRef<void(Piece&)> look) override {
    if (shard_.file.pipe) return false;
    try {
      const Shard whole{.file = shard_.file, .end = shard_.file.bytes};
      Visit(input_, whole, mark_, content_, nullptr).run([&](Piece& piece) {
        if (piece.name() != name) return;
        look(piece);
        throw Found{};
      });
    } catch (const Found&) {
      return true;
    }
    return false;
  }

 private:
  void open(ByteSource& source, const std::string& name, FunctionRef<void(Piece&)> visit) {
    const InputOptions& options = input_.options_;
    const Extent extent{shard_.begin, shard_.end == shard_.file.bytes ? UINT64_MAX : shard_.end};
    BufferedReader raw(source, options.unpack.buffer_bytes);
    const auto take_off = content_ == Content::text ? unpack : unpack_by_name;
    take_off(raw, name, options.unpack, [&](const std::string& stream_name, BufferedReader& in) {
      Piece piece(stream_name, in, extent, options.record_limit, content_, *this);
      visit(piece);
    });
    advanced(0);
  }

  Input& input_;
  const Shard& shard_;
  std::uint64_t mark_;
  Content content_;
  Listener* listener_;
  const FileSource* file_ = nullptr;
  std::pair<double, double> share_;
  std::size_t unreported_ = 0;
};

Input::Input(Comm& comm, Report& report, const std::vector<std::string>& paths,
             InputOptions options)
    : comm_(comm), report_(report), options_(std::move(options)) {
  const Phase phase(report, "list");
  Plan plan;
  if (comm.is_root()) {
    files_ = list_inputs(paths, options_.listing);
    drop_map_file_indexes(files_);
    const std::vector<InputFile>& files = files_;
    for (const std::string& output : options_.outputs) check_not_input(output, files);
    std::uint64_t bytes = 0;
    for (const InputFile& file : files) bytes += file.bytes;
    const Cutting cutting = options_.cutting(bytes);
    plan = plan_shards(files, comm.ranks(), cutting, [&](const InputFile& file) {
      return is_plain(signature_of(file), file.path, options_.unpack);
    });
    facts_ = {files.size(),
              plan.tasks,
              fingerprint_of(files),
              std::ranges::any_of(files, &InputFile::pipe),
              std::ranges::any_of(files, &InputFile::is_standard_input),
              files.empty() ? "" : files.front().path,
              files.empty() || files.front().pipe ? "" : signature_of(files.front())};
    if (plan.idle_ranks > 0 && (cutting.joins || cutting.shard_bytes != UINT64_MAX)) {
      idle_note_ = fmt::format(
          "{} of {} ranks were idle for most of the reading: {}", plan.idle_ranks, comm.size(),
          cutting.shard_bytes > 0
              ? "there are too few map tasks"
              : "compressed files, archives, pipes and other encodings cannot be split");
    }
  }
  shards_ = comm.scatter(plan.shards);
  facts_ = comm.broadcast(facts_);
  for (const Shard& shard : shards_) {
    marks_.push_back(store_of(shard.file.path).mark(shard.file, comm.rank()));
    comm.poll();
  }
  if (facts_.has_standard_input && !comm.is_root()) discard_copy_of_standard_input();
}

void Input::read(Listener& listener, FunctionRef<void(Piece&, const Shard&)> visit,
                 Content content) {
  read_tasks(
      listener, [&](std::span<const Shard>, ReadPieces read_pieces) { read_pieces(visit); },
      content);
}

void Input::read_tasks(Listener& listener,
                       FunctionRef<void(std::span<const Shard>, ReadPieces)> visit,
                       Content content) {
  if (facts_.has_pipe && counted_)
    throw Error("this job reads its input twice, which a pipe does not allow");
  if (!idle_note_.empty()) report_.note(idle_note_);
  const auto local = comm_.agreement().forbid_collectives();
  double total = 1;
  for (const Shard& shard : shards_) total += static_cast<double>(shard.end - shard.begin);
  double done = 0;
  std::uint64_t records = 0;
  std::uint64_t bytes = 0;
  std::optional<std::uint32_t> next_index;
  for (auto first = shards_.begin(); first != shards_.end();) {
    const std::span<const Shard> task(
        first, std::find_if(first, shards_.end(),
                            [&](const Shard& shard) { return shard.task != first->task; }));
    first += std::ssize(task);
    if (task.front().index != next_index) listener.start_segment(task.front().index);
    next_index = task.back().index + 1;
    visit(task, [&, before = std::tuple(done, records, bytes)](auto visit_piece) {
      std::tie(done, records, bytes) = before;
      for (const Shard& shard : task) {
        const auto count = [&](Piece& piece) {
          visit_piece(piece, shard);
          records += piece.records;
          if (!piece.format.empty() && !piece.is_empty()) report_.used_format(piece.format);
        };
        const double start = done;
        done += static_cast<double>(shard.end - shard.begin) / total;
        bytes += Visit(*this, shard, marks_[position_of(shard)], content, &listener)
                     .run(count, {start, done});
      }
    });
  }
  if (counted_) return;
  counted_ = true;
  if (options_.is_auxiliary) return;
  report_.counter("records_read") += records;
  report_.counter("bytes_read") += bytes;
}

void Input::look(const Shard& shard, FunctionRef<void(Piece&)> visit, Content content) {
  Visit(*this, shard, marks_[position_of(shard)], content, nullptr).run(visit);
}

void Input::look(const InputFile& file, FunctionRef<void(Piece&)> visit) {
  const Shard whole{.file = file, .end = file.bytes};
  Visit(*this, whole, store_of(file.path).mark(file, comm_.rank()), Content::text, nullptr)
      .run(visit);
}

void Input::check_unchanged() const {
  for (const Shard& shard : shards_) {
    if (!shard.file.pipe)
      FileSource(shard.file, marks_[position_of(shard)]).file().check_unchanged();
  }
}

}  // namespace rankfold::detail
