// Atomic outputs by two-phase commit: each is staged under a hidden name, and once all ranks have
// succeeded, rank 0 publishes all of them or undoes all.

#include "rankfold/output/output.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <thread>

#include "rankfold/base/require.h"
#include "rankfold/comm/launch/launcher.h"
#include "rankfold/engine/shuffle.h"
#include "rankfold/output/row_format.h"

namespace rankfold::detail {
namespace {

// A device or a pipe must not be renamed over.
bool is_stream(const std::string& path) {
  std::error_code ignored;
  return std::filesystem::is_other(path, ignored) || path.starts_with("/dev/fd/") ||
         path == "/dev/stderr";
}

}  // namespace

Output::Output(Engine& engine, const OutputOptions& options,
               bool (*is_earlier_one)(const std::string&))
    : engine_(engine), options_(options), codec_(options.codec) {
  Comm& comm = engine.comm;
  is_standard_output_ =
      options.path.empty() || options.path == "-" || options.path == "/dev/stdout";
  name_ = is_standard_output_ ? "standard output" : plain_name(options.path);
  if (is_standard_output_) return;
  if (const Codec named = codec_by_extension(name_); named != Codec::none) {
    if (codec_ != Codec::none && codec_ != named)
      throw UsageError("--compress disagrees with the name " + name_);
    codec_ = named;
  }
  if (comm.any(comm.is_root() && is_stream(name_))) return;
  kind_ = name_.ends_with('/') ? Kind::directory : Kind::file;
  const auto is_member = [members = options.members](const std::string& name) {
    const std::size_t extension = extension_of(codec_by_extension(name)).size();
    return name.starts_with("part-") ||
           std::ranges::count(members, name.substr(0, name.size() - extension)) > 0;
  };
  owned_staged_ = store_of(options.path)
                      .stage_output(comm, {options.path, options.overwrite, options.create_parents,
                                           options.marks_success, is_member, is_earlier_one,
                                           &engine.pool.scratch()});
  staged_ = owned_staged_.get();
}

Output::Output(Output& directory, const std::string& name)
    : engine_(directory.engine_),
      options_{.path = name, .raw = directory.options_.raw},
      name_(directory.name_ + name),
      codec_(directory.codec_),
      kind_(Kind::file),
      staged_(directory.staged_),
      directory_(&directory),
      member_(name + std::string(extension_of(codec_))) {
  if (directory.kind_ != Kind::directory) throw UsageError("this job needs -o DIRECTORY/");
}

RowFormat Output::row_format(RowFormat usual) const { return asked_format().value_or(usual); }

std::optional<RowFormat> Output::asked_format() const { return row_format_of(options_); }

void Output::check_takes_any_bytes() const {
  if (options_.format)
    throw UsageError("--output-format does not apply: this job formats " + name_ + " itself");
}

void Output::set_written(WrittenSize extent) {
  written_ = extent;
  if (directory_ != nullptr && !directory_->written_) directory_->written_ = WrittenSize{};
}

void Output::start() {
  require(staged_ != nullptr, "the output is no stream");
  if (written_ && written_->is_final) throw Error("nothing more can be written to " + name_);
  staged_->start();
}

std::string Output::name_of_part(std::uint64_t number, const std::string& extension) const {
  return fmt::format("part-{:05}{}{}", number, extension, extension_of(codec_));
}

std::unique_ptr<RangeWriter> Output::open(std::uint64_t part, const std::string& folder,
                                          const std::string& extension) {
  return staged_->open(kind_ == Kind::directory ? folder + name_of_part(part, extension) : member_);
}

void Output::write_stream(std::string_view bytes) {
  require(kind_ == Kind::stream, "the output is a stream");
  if (!stream_) {
    stream_ = is_standard_output_ ? File::copy_of(STDOUT_FILENO, name_)
                                  : File::open(name_, O_WRONLY | O_APPEND);
    stream_.enlarge_pipe();
  }
  if (!is_standard_output_) return stream_.write(bytes);
  if (!bytes.empty()) ends_line_ = bytes.ends_with('\n');
  if (!reader_has_gone_)
    reader_has_gone_ = !stream_.write_while_read(aligned_ ? aligned_->add(bytes) : bytes);
}

// mpirun gives a rank a terminal of its own making, wherever the text ends up.
void Output::align_on_terminal() {
  std::error_code ignored;
  const auto of_launcher =
      std::filesystem::read_symlink(fmt::format("/proc/{}/fd/1", getppid()), ignored);
  if (is_standard_output_ && codec_ == Codec::none && isatty(STDOUT_FILENO) != 0 &&
      (!behind_mpirun() || of_launcher.string().starts_with("/dev/pts/")))
    aligned_.emplace();
}

// Open MPI 5's launcher (PMIx 5.0.8) moves a half-forwarded line of standard output to standard
// error, if a message overtakes the line's rest. Its terminal cannot tell when all has been read.
void Output::end_stream() {
  if (auto table = std::exchange(aligned_, std::nullopt)) write_stream(table->finish());
  if (!is_standard_output_ || !behind_mpirun() || std::getenv("PRTE_LAUNCHED") == nullptr) return;
  if (!ends_line_) return engine_.report.progress().silence();  // the rest never comes
  std::this_thread::sleep_for(std::chrono::milliseconds(200));
}

void Output::send() {
  if (!owned_staged_ || !written_ || is_local()) return;
  const Phase phase(engine_.report, "upload");
  staged_->send([&](FunctionRef<void(Post)> produce, FunctionRef<void(std::string_view)> receive) {
    const auto deliver = [&](std::string_view items) {
      for (const char* at = items.data(); at < items.data() + items.size();) {
        const std::size_t size = get_varint(at);
        receive({at, size});
        at += size;
      }
    };
    Shuffle shuffle(engine_, deliver, Shuffle::Accounting::off);
    produce([&](std::size_t rank, std::string_view item) {
      shuffle.add(rank, [&](Bytes& out) {
        out.append_varint(item.size());
        out.append(item);
      });
    });
    shuffle.finish();
  });
}

std::unique_ptr<Commit> Output::commit() {
  constexpr int most_attempts = 3;
  for (int attempt = 1;; ++attempt) {
    std::unique_ptr<Commit> made;
    try {
      if (engine_.comm.is_root()) made = staged_->commit();
    } catch (const WriteConflict&) {
      if (attempt == most_attempts) throw;
    }
    if (is_local() || engine_.comm.any(made != nullptr)) return made;
    send();
  }
}

std::uint64_t& Output::lines_written() const {
  const Output& whole = directory_ != nullptr ? *directory_ : *this;
  return engine_.report.counter(whole.is_added ? "other_lines_written" : "lines_written");
}

void Output::publish(const std::vector<Output*>& outputs) {
  Comm& comm = outputs.front()->engine_.comm;
  std::vector<Output*> staged_outputs;
  for (Output* output : outputs) {
    if (output->kind_ != Kind::stream && !output->written_)
      throw Error("the job ended without writing its output " + output->name_);
    if (output->owned_staged_) staged_outputs.push_back(output);
  }
  std::stable_partition(staged_outputs.begin(), staged_outputs.end(),
                        [](const Output* output) { return output->staged_->can_be_undone(); });
  for (const Output* output : staged_outputs) {
    if (!comm.is_root()) output->staged_->leave();
  }
  comm.barrier();
  std::vector<std::unique_ptr<Commit>> commits;
  commits.reserve(staged_outputs.size());
  for (Output* output : staged_outputs) commits.push_back(output->commit());
  if (comm.is_root()) std::ranges::for_each(commits, &Commit::keep);
  comm.barrier();
}

}  // namespace rankfold::detail
