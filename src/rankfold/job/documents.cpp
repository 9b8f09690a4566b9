// Opens a corpus. PubMed revises citations in later files, so it takes a first pass, which groups
// all mentions by PMID to find the outdated records.

#include "rankfold/job/documents.h"

#include "rankfold/base/public/hash.h"
#include "rankfold/checkpoint/checkpointed_variable.h"
#include "rankfold/checkpoint/journal.h"
#include "rankfold/dataset/public/source.h"
#include "rankfold/formats/documents/pubmed.h"
#include "rankfold/input/read_format.h"

namespace rankfold::detail {
namespace {

bool is_pubmed_file(Input& input, const InputFile& file) {
  bool is_pubmed = false;
  try {
    input.look(file, [&](ShardReader& shard) {
      if (is_beside_pubmed(shard)) return;
      is_pubmed = looks_like_pubmed(shard);
      shard.stop();
    });
  } catch (const DamagedData&) {
    return false;  // the job's own pass names it, or a bad record before it
  }
  return is_pubmed;
}

// Opening all files would take too long. The reader refuses PubMed's records if this misses them.
bool seems_to_have_pubmed(Input& input) {
  const std::vector<InputFile>& files = input.files();
  const auto has_likely_name = [](const InputFile& file) {
    const std::string name = ascii_lower(file.path.substr(file.path.rfind('/') + 1));
    return !name.ends_with(".md5") &&
           (name.starts_with("pubmed") || name.find(".xml") != npos || name.ends_with(".nbib"));
  };
  const auto likely = std::ranges::find_if(files, has_likely_name);
  return input.comm().any(!files.empty() && (is_pubmed_file(input, files[0]) ||
                                             (likely > files.begin() && likely < files.end() &&
                                              is_pubmed_file(input, *likely))));
}

struct Mention {
  std::uint64_t file_number;
  std::uint64_t version;
  bool is_deletion;
  std::uint64_t stream;
  std::uint64_t offset;

  template <class Archive>
  void serialize(Archive& archive, unsigned /*version*/) {
    archive& file_number& version& is_deletion& stream& offset;
  }
};
using MentionOfPmid = std::pair<std::uint64_t, Mention>;

struct MentionFormat final : Format<Source<MentionOfPmid>::Visit> {
  std::size_t whole_records(ShardReader& shard, const Layout& /*layout*/, std::string_view text,
                            RowState& /*state*/) const override {
    return looks_like_pubmed(shard) ? whole_pubmed_records(shard, text) : text.size();
  }
  void read(ShardReader& shard, const Layout& /*layout*/, RowState /*state*/,
            Source<MentionOfPmid>::Visit visit) override {
    if (!looks_like_pubmed(shard)) return;
    const std::uint64_t number = number_of_pubmed_file(shard.name());
    const std::uint64_t stream = hash_bytes(shard.name());
    read_pubmed_mentions(shard, [&](const CitationMention& one) {
      visit({one.pmid, {number, one.version, one.is_deletion, stream, shard.offset_of(one.place)}});
    });
  }
};

// Of each version its last mention counts, and of those that are no deletion the highest version.
template <class Mentions, class Emit>
void emit_outdated(Mentions& in_input_order, Emit& emit) {
  const auto outdate = [&](const Mention& one) {
    if (!one.is_deletion) emit(one.stream, one.offset);
  };
  std::map<std::uint64_t, Mention, std::greater<>> last_of_version;
  for (const Mention& one : in_input_order) {
    const auto [place, is_first] = last_of_version.try_emplace(one.version, one);
    Mention& last = place->second;
    const bool is_same_record =
        std::tie(one.stream, one.offset) == std::tie(last.stream, last.offset);
    if (is_first || is_same_record) continue;  // as in a file that is named twice
    outdate(one.file_number < last.file_number ? one : std::exchange(last, one));
  }
  for (bool has_current = false; const auto& [version, last] : last_of_version) {
    if (has_current) outdate(last);
    has_current |= !last.is_deletion;
  }
}

OutdatedCitations find_outdated_citations(Engine& engine, Input& input) {
  if (engine.journal != nullptr) engine.journal->follows_plan("each citation of PubMed once");
  input.keep_pipes(UINT64_MAX);
  const Source<MentionOfPmid> mentions(engine, [&](Observer& observer, auto visit) {
    const auto uncounted = input.read_uncounted();
    MentionFormat format;
    read_format(input, format, observer, visit);
  });
  const auto as_distances = [](std::uint64_t stream, auto& offsets, auto& emit) {
    Bytes distances;
    for (std::uint64_t last = 0; const std::uint64_t offset : offsets)
      distances.append_varint(offset - std::exchange(last, offset));
    emit(stream, distances.view());
  };
  auto outdated =
      mentions
          .group<std::uint64_t, Mention>(
              [](const MentionOfPmid& one, auto& emit) { emit(one.first, one.second); })
          .reduce<std::uint64_t, std::uint64_t>(
              [](std::uint64_t, auto& of_pmid, auto& emit) { emit_outdated(of_pmid, emit); })
          .group<std::uint64_t, std::uint64_t>(each_pair, {.sort_values = true})
          .reduce<std::uint64_t, std::string>(as_distances)
          .broadcast();
  return {std::make_move_iterator(outdated.begin()), std::make_move_iterator(outdated.end())};
}

}  // namespace

std::shared_ptr<DocumentReader> open_documents(Engine& engine, Input& input,
                                               const TextFormat& format, Grain grain) {
  auto reader = std::make_shared<DocumentReader>(format, grain);
  const bool is_open = format.kind == TextFormat::Kind::recognized && format.text_field.empty();
  if (format.kind == TextFormat::Kind::pubmed || (is_open && seems_to_have_pubmed(input)))
    reader->outdated_citations = find_outdated_citations(engine, input);
  return reader;
}

void read_documents(Engine& engine, Input& input, DocumentReader& reader, Observer& observer,
                    VisitDocument visit) {
  const CheckpointedVariable of_documents(engine, reader.found, std::plus{});
  const CheckpointedVariable of_tables(engine, reader.table.request.found, std::plus{});
  reader.table.request.roots = input.facts().roots;
  read_format(input, reader, observer, visit);
}

}  // namespace rankfold::detail
