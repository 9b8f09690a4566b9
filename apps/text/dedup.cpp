// Removes duplicate documents, and keeps the first of each cluster.

#include "jobs.h"

using namespace jobs;

namespace {

struct Dedup {
  static constexpr About about{"dedup", "Remove documents that are equal or nearly so",
                               "'corpus/*.jsonl.zst' --near 0.8 -o clean/\nposts.csv --id-field id "
                               "--clusters removed.tsv -o kept.csv"};
  Deduplication deduplication;
  TextFormat format{.document_per_line = true};

  void declare(Options& options) {
    options.resumable = options.writes_table = true;
    deduplication.declare(options);
    declare_options(options, format);
  }

  void run(Job& job) const {
    TextFormat as_records = format;
    as_records.file_is_one_record = !format.document_per_line;
    const Corpus corpus(job, as_records);
    const Table kept = corpus.table().dedup(job, deduplication, corpus.fields());
    const std::string& clusters = deduplication.clusters;
    if (!clusters.empty() && job.settings().output.path.empty() &&
        (clusters == "-" || !corpus.can_be_written()))
      return kept.run();
    if (!corpus.can_be_written())
      throw UsageError(
          "only JSON, tables, Parquet and lines of text can be written back; for other documents, "
          "give --clusters FILE without -o");
    kept.write(job.output());
  }
};

}  // namespace

Command jobs::dedup() { return command<Dedup>(); }
