// The checkpoint directory of a job's stages. progress.h5 is its manifest, and replacing that file
// commits a save. So a kill at any moment leaves the old save or the new one.

#include "rankfold/checkpoint/saved_work.h"

#include <fmt/format.h>

#include <filesystem>

#include "rankfold/encoding/value_codec.h"
#include "rankfold/system/file_status.h"

namespace rankfold::detail {
namespace {

namespace fs = std::filesystem;

constexpr const char* progress_format = "rankfold progress";
constexpr std::uint64_t progress_format_version = 1;

bool is_saved_name(const std::string& name) {
  const bool is_staged =
      (name.starts_with(".pairs-") || name.starts_with(".progress.h5.")) && name.ends_with(".tmp");
  return is_staged || name == "progress.h5" || PairsFile::is_name(name);
}

}  // namespace

bool WorkDirectory::holds(const std::string& checkpoints, const std::string& file) {
  if (!is_saved_name(fs::path(file).filename())) return false;
  std::error_code ignored;
  const fs::path parent = fs::absolute(file).parent_path();
  return parent.filename() == "stages" &&
         (fs::equivalent(parent.parent_path(), checkpoints, ignored) ||
          fs::equivalent(parent.parent_path().parent_path(), checkpoints, ignored));
}

SavedWork WorkDirectory::read_progress(const RunIdentity& run) const {
  refresh_names(progress_path());
  if (!fresh_status(progress_path())) return {};
  try {
    const Hdf5Reader file(progress_path());
    file.require_format(progress_format, progress_format_version);
    const std::string bytes = file.read_bytes("work");
    run.check(file);
    return decode_value<SavedWork>(bytes);
  } catch (const DamagedData& damage) {
    engine_.report.progress().warn(fmt::format("{}; doing its work again", damage.what()));
    return {};
  }
}

bool WorkDirectory::is_whole(const SavedStage& stage) const {
  try {
    for (const PairsFile& file : stage.files) verify(engine_.comm, file, path_);
    return true;
  } catch (const DamagedData& damage) {
    engine_.report.progress().warn(fmt::format("{}; doing its work again", damage.what()));
    return false;
  }
}

SavedWork WorkDirectory::read(const RunIdentity& run) const {
  const Phase phase(engine_.report, "checkpoint");
  SavedWork work =
      engine_.comm.broadcast(engine_.comm.is_root() ? read_progress(run) : SavedWork{});
  // What a stage was made from is not kept, so none can be redone alone.
  if (!std::ranges::all_of(work.stages, [&](const SavedStage& stage) { return is_whole(stage); })) {
    work.stages.clear();
    work.unfinished.reset();
  }
  if (work.unfinished && !is_whole(work.unfinished->so_far)) work.unfinished.reset();
  return work;
}

void WorkDirectory::create() const {
  std::error_code error;
  if (engine_.comm.is_root()) fs::create_directories(path_, error);
  if (error) throw Error("cannot write " + path_ + ": " + error.message());
  engine_.comm.barrier();
  refresh_names(progress_path());
}

PairsFile WorkDirectory::add(LocalPairs& own, Loading loading, SavedWork& work,
                             const RunIdentity& run) const {
  create();
  return write_pairs_file(own, loading, path_, ++work.files_written, run);
}

void WorkDirectory::commit(const SavedWork& work, const RunIdentity& run) const {
  Comm& comm = engine_.comm;
  create();
  Output output(engine_, {.path = progress_path(), .overwrite = true});
  Hdf5Writer file(comm, output, progress_format, progress_format_version);
  run.write_to(comm, file, true);
  const std::string bytes = comm.is_root() ? encode_value(work) : "";
  file.write("work", Element::u8, bytes.data(), bytes.size());
  file.finish();
  Output::publish({&output});
  if (!comm.is_root()) return;
  std::set<std::string> needed{progress_path()};
  const auto need = [&](const SavedStage& stage) {
    for (const PairsFile& pairs : stage.files) needed.insert(pairs.path_in(path_));
  };
  std::ranges::for_each(work.stages, need);
  if (work.unfinished) need(work.unfinished->so_far);
  remove_all_but(needed);
}

void WorkDirectory::remove_all_but(const std::set<std::string>& needed) const {
  std::error_code ignored;
  for (const auto& entry : std::vector(fs::directory_iterator(path_, ignored), {})) {
    const std::string name = entry.path().filename();
    if (is_saved_name(name) && !needed.contains(path_ + "/" + name)) fs::remove(entry, ignored);
  }
}

void WorkDirectory::remove() const {
  std::error_code ignored;
  fs::remove(progress_path(), ignored);  // first, since the other files mean nothing without it
  remove_all_but({});
  fs::remove(path_, ignored);
}

}  // namespace rankfold::detail
