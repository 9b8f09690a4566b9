// Turns a crawl into a training set: quality rules, repeated lines, test sets and duplicates.

#include "jobs.h"

using namespace jobs;

namespace {

struct Clean {
  static constexpr About about{
      "clean", "Filter a corpus by quality, and remove boilerplate, test sets and duplicates",
      "crawl/ --where \"language = 'eng'\" --repeated-lines 100 --against tests.jsonl --dedup near "
      "--shuffle -o clean/ --part-bytes 500M\n"
      "posts.jsonl --rules gopher --set gopher_short_doc=20 --removed why.tsv -o kept.jsonl"};
  Cleaning cleaning;
  TextFormat format{.document_per_line = true};

  void declare(Options& options) {
    options.resumable = options.writes_table = true;
    cleaning.declare(options);
    declare_options(options, format);
  }

  void run(Job& job) const {
    TextFormat as_records = format;
    as_records.file_is_one_record = !format.document_per_line;
    const Corpus corpus(job, as_records);
    corpus.table().clean(job, cleaning, corpus.fields()).write(job.output());
  }
};

}  // namespace

Command jobs::clean() { return command<Clean>(); }
