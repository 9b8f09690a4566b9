// Holds all segments until the end, when their sizes give their offsets and parts. That allows
// parts of equal size and remote stores, but the output may have to spill.

#include <algorithm>

#include "rankfold/base/public/integers.h"
#include "rankfold/comm/via_root.h"
#include "rankfold/memory/spool.h"
#include "rankfold/output/ordered/segment_store.h"

namespace rankfold::detail {
namespace {

struct SpooledSegment {
  std::uint64_t order;
  std::optional<PartName> chosen;
  std::uint64_t bytes = 0;

  // Its place, which rank 0 fills in.
  std::uint64_t part = 0;
  std::uint64_t offset = 0;
  bool is_dropped = false;

  template <class Archive>
  void serialize(Archive& archive, unsigned /*version*/) {
    archive& order& chosen& bytes& part& offset& is_dropped;
  }
};

using SpooledSegments = std::vector<SpooledSegment>;

// A directory gets at most one part for each rank, of about equal sizes. The header shares the
// first. Returns the last segment.
SpooledSegment place_evenly(std::span<SpooledSegment* const> all, std::size_t most_parts,
                            Output::WrittenSize before) {
  std::uint64_t total = 0;
  for (const SpooledSegment* segment : all) total += segment->order > 0 ? segment->bytes : 0;
  SpooledSegment last{.order = 0, .chosen = {}, .bytes = before.bytes, .part = before.parts};
  std::uint64_t done = 0;
  std::uint64_t last_share = 0;
  for (SpooledSegment* segment : all) {
    const std::uint64_t bytes = segment->order > 0 ? segment->bytes : 0;
    const auto share =
        static_cast<std::uint64_t>(Uint128{done + bytes / 2} * most_parts / (total + 1));
    const bool starts_part = done > 0 && share != last_share;
    segment->part = last.part + (starts_part ? 1 : 0);
    segment->offset = starts_part ? 0 : last.offset + last.bytes;
    last = *segment;
    last_share = share;
    done += bytes;
  }
  return last;
}

// Each part has its own header, so the one before all rows counts only if there are none.
SpooledSegment place_as_chosen(std::span<SpooledSegment* const> all, std::uint64_t header_bytes,
                               Output::WrittenSize before) {
  SpooledSegment furthest{.order = 0, .chosen = {}, .part = before.parts};
  const SpooledSegment* last = nullptr;
  for (SpooledSegment* segment : all) {
    if ((segment->is_dropped = !segment->chosen)) continue;
    const bool is_in_folder =
        last != nullptr && last->chosen && last->chosen->folder == segment->chosen->folder;
    const bool starts_part = last == nullptr || last->chosen != segment->chosen;
    segment->part = is_in_folder ? last->part + (starts_part ? 1 : 0) : before.parts;
    segment->offset = starts_part ? header_bytes : last->offset + last->bytes;
    furthest.part = std::max(furthest.part, segment->part);
    last = segment;
  }
  return furthest;
}

class SpoolingStore final : public SegmentStore {
 public:
  SpoolingStore(Engine& engine, Output& output, std::string header_of_parts, std::string extension)
      : engine_(engine),
        output_(output),
        header_(std::move(header_of_parts)),
        extension_(std::move(extension)),
        spool_(engine.pool) {}

  void start(std::uint64_t order, const std::optional<PartName>& part) override {
    segments_.push_back({order, part});
  }

  void append(std::string_view bytes) override {
    spool_.append(bytes);
    segments_.back().bytes += bytes.size();
  }

  void finish() override {
    output_.start();
    std::erase_if(segments_,
                  [](const SpooledSegment& one) { return one.order > 0 && one.bytes == 0; });
    const Output::WrittenSize extent = place_all(output_.written().value_or(Output::WrittenSize{}));
    write_files();
    output_.set_written(extent);
    engine_.comm.barrier();
  }

 private:
  Output::WrittenSize place_all(Output::WrittenSize before) {
    const bool has_parts = output_.kind() == Output::Kind::directory;
    const auto place = [&](std::vector<SpooledSegments>& by_rank) {
      std::vector<SpooledSegment*> all;
      for (SpooledSegments& of_rank : by_rank) {
        for (SpooledSegment& segment : of_rank) all.push_back(&segment);
      }
      std::ranges::stable_sort(all, {}, &SpooledSegment::order);
      const SpooledSegment last = all.back()->chosen
                                      ? place_as_chosen(all, header_.size(), before)
                                      : place_evenly(all, has_parts ? by_rank.size() : 1, before);
      std::vector<std::pair<SpooledSegments, std::uint64_t>> answers;
      answers.reserve(by_rank.size());
      for (SpooledSegments& of_rank : by_rank)
        answers.emplace_back(std::move(of_rank),
                             has_parts ? last.part + 1 : last.offset + last.bytes);
      return answers;
    };
    std::uint64_t end = 0;
    std::tie(segments_, end) = ask_root(engine_.comm, segments_, place);
    return has_parts ? Output::WrittenSize{.parts = end} : Output::WrittenSize{.bytes = end};
  }

  void write_files() {
    Spool::Reader reader(spool_, Spool::Reader::drain);
    std::unique_ptr<RangeWriter> file;
    PartName open_part;
    std::vector<char> buffer(std::min<std::uint64_t>(spool_.size(), mib));
    for (const SpooledSegment& segment : segments_) {
      const PartName part{segment.chosen ? segment.chosen->folder : "", segment.part};
      if (!segment.is_dropped && (!file || part != open_part)) {
        if (file) file->finish();
        open_part = part;
        file = output_.open(part.number, part.folder, extension_);
      }
      if (segment.chosen && segment.offset == header_.size()) file->write_at(0, header_);
      for (std::uint64_t done = 0; done < segment.bytes;) {
        const std::size_t count = std::min<std::uint64_t>(buffer.size(), segment.bytes - done);
        reader.copy_to(buffer.data(), count);
        if (!segment.is_dropped) file->write_at(segment.offset + done, {buffer.data(), count});
        done += count;
        engine_.comm.poll();
      }
    }
    if (file) file->finish();
  }

  Engine& engine_;
  Output& output_;
  std::string header_;
  std::string extension_;
  Spool spool_;
  SpooledSegments segments_;
};

}  // namespace

std::unique_ptr<SegmentStore> spooling_store(Engine& engine, Output& output,
                                             std::string header_of_parts, std::string extension) {
  return std::make_unique<SpoolingStore>(engine, output, std::move(header_of_parts),
                                         std::move(extension));
}

}  // namespace rankfold::detail
