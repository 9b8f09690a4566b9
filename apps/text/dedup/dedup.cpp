// Removes duplicate documents, and keeps the first of each cluster.
//
// Exact duplicates are found by a hash of the text, and near ones by MinHash with
// locality-sensitive hashing. Only fingerprints are shuffled, so the input is read again to write
// the result.

#include <fmt/format.h>

#include "text/dedup/documents.h"
#include "text/dedup/near.h"

namespace jobs {

// What makes two documents duplicates.
struct Similarity {
  std::optional<double> threshold;
  std::optional<std::size_t> words_in_ngram;

  void declare(Options& options) {
    options.add("--near T", threshold, std::pair(0.1, 1.0),
                "Also those that share this much of their n-grams, such as 0.8");
    options.add("--ngrams N", words_in_ngram, std::pair<std::size_t, std::size_t>(1, 100),
                "The words in each of those (5)");
  }

  std::pair<Documents, Duplicates> find(Job& job, Corpus& corpus, bool keeps_ids) const {
    if (!threshold) {
      if (words_in_ngram) throw UsageError("--ngrams needs --near");
      const Documents documents = read_documents(job, corpus, keeps_ids, exact_fingerprint);
      return {documents, exact_duplicates(documents)};
    }
    MinHash hasher(words_in_ngram.value_or(5));
    const Bands bands = Bands::for_threshold(*threshold);
    const Documents documents = read_documents(
        job, corpus, keeps_ids, [&](std::string_view text, std::string& fingerprint) {
          bands.fingerprint(hasher.sign(text), fingerprint);
        });
    return {documents, near_duplicates(job, documents, *threshold)};
  }
};

void summarize(Job& job, const Documents& documents, const Duplicates& duplicates) {
  const std::uint64_t all = documents.size();
  const std::uint64_t bytes = documents.sum([](Nothing, const Document& one) { return one.bytes; });
  const auto size_of = [](Nothing, const Document& one, Position, Position, auto& emit) {
    emit(Nothing{}, one.bytes);
  };
  const std::uint64_t bytes_removed =
      documents.at_positions<Nothing, std::uint64_t>(duplicates, size_of).sum();
  const auto largest =
      duplicates
          .map_reduce<Position, std::uint64_t>(
              [](Position, Position first, auto& emit) { emit(first, 1); }, std::plus{})
          .reduce([](std::uint64_t a, std::uint64_t b) { return std::max(a, b); });
  const std::uint64_t kept = all - duplicates.size();
  job.report("documents", all);
  job.report("documents_kept", kept);
  job.report("text_bytes", bytes);
  job.report("text_bytes_kept", bytes - bytes_removed);
  job.report("largest_cluster", largest ? *largest + 1 : std::min<std::uint64_t>(all, 1));
  job.note(fmt::format(
      "kept {} of {}, with {} of {} of text{}", show_count(kept), show_count(all, "document"),
      show_size(bytes - bytes_removed), show_size(bytes),
      largest ? "; the largest cluster has " + show_count(*largest + 1, "document") : ""));
}

// The id of each removed document and that of the kept one, in input order.
void write_clusters(const Documents& documents, const Duplicates& duplicates, Output& output) {
  using Removed = std::pair<Position, std::string>;
  using Ids = std::pair<std::string, std::string>;
  const auto to_kept = [](Nothing, const Document& removed, Position position, Position kept,
                          auto& emit) { emit(kept, std::tie(position, removed.id)); };
  const auto name_both = [](Nothing, const Document& kept, Position, const Removed& removed,
                            auto& emit) { emit(removed.first, std::tie(removed.second, kept.id)); };
  documents
      .at_positions<Position, Ids>(documents.at_positions<Position, Removed>(duplicates, to_kept),
                                   name_both)
      .sort_by_key()
      .map<Ids>([](Position, const Ids& ids, auto& emit) { emit(ids); })
      .write(output, Columns{{"removed", "kept"}});
}

}  // namespace jobs

using namespace jobs;

namespace {

struct Dedup {
  static constexpr About about{"dedup", "Remove documents that are equal or nearly so",
                               "'corpus/*.jsonl.zst' --near 0.8 -o clean/\nposts.csv --id-field id "
                               "--clusters removed.tsv -o kept.csv"};
  Similarity similarity;
  std::string clusters;
  TextFormat format{.document_per_line = true};

  void declare(Options& options) {
    options.resumable = options.writes_table = true;
    similarity.declare(options);
    options.add("--clusters FILE", clusters,
                "List each removed document's id, with the kept one's");
    declare_options(options, format);
  }

  void run(Job& job) const {
    Output* const listing = clusters.empty() ? nullptr : &job.add_output(clusters);
    TextFormat as_records = format;
    as_records.file_is_one_record = !format.document_per_line;
    Corpus corpus(job, as_records, listing != nullptr ? Corpus::Ids::used : Corpus::Ids::unused);
    const bool only_lists = listing != nullptr && job.settings().output.path.empty() &&
                            (clusters == "-" || !corpus.can_be_written());
    if (!only_lists && !corpus.can_be_written())
      throw UsageError(
          "only JSON, tables, Parquet and lines of text can be written back; for other documents, "
          "give --clusters FILE without -o");
    const auto [documents, duplicates] = similarity.find(job, corpus, listing != nullptr);
    summarize(job, documents, duplicates);
    if (listing != nullptr) write_clusters(documents, duplicates, *listing);
    if (!only_lists) corpus.write_without(duplicates);
  }
};

}  // namespace

Command jobs::dedup() { return command<Dedup>(); }
