// A term-document matrix in three stages: each document's counts, the vocabulary with document
// frequencies, and the rows with terms replaced by their columns.

#include <rankfold/rankfold.h>

#include "jobs.h"
#include "text/tdm/matrix.h"

using namespace rankfold;

namespace {

struct Tdm {
  static constexpr About about{
      "tdm", "Build a term-document matrix",
      "posts.seq -o matrix/ --min-count 3\ncorpus/ -o matrix/ --matrix h5"};
  std::uint64_t min_count = 1;
  std::string kind = "mtx";
  bool raw = false;
  TextFormat format;
  Analysis analysis{Tokens::words, true, true, true, 1, "english", "porter"};

  void declare(Options& options) {
    options.output_files = {"documents.tsv", "terms.tsv", "matrix.mtx", "matrix.csv", "matrix.h5"};
    options.add("--min-count N", min_count, "Keep a term where a document has it this often");
    options.choice("--matrix", kind, {{"mtx", "mtx"}, {"csv", "csv"}, {"h5", "h5"}},
                   "Matrix Market, dense CSV or CSR in HDF5");
    options.flag("--raw", raw, "In CSV, leave text that looks like a formula as it is");
    declare_options(options, format);
    declare_options(options, analysis);
  }

  Grouped<std::string, Bag> count_records(Job& job, Tally& tally) const {
    Terms terms = job.terms(analysis);
    const auto count_record = [&](const TextRecord& record, auto& emit) {
      terms.for_each(record.text, [&](std::string_view term) { tally.add(term); });
      tally.drain(1, [&](const Bag& bag) { emit(record.id, bag); });
    };
    return job.records(format, Grain::words).group<std::string, Bag>(count_record);
  }

  void run(Job& job) const {
    Tally tally(job.engine());
    const auto add_records = [&](const std::string& id, auto& bags, auto& emit) {
      for (const Bag& bag : bags) tally.add(bag);
      tally.drain(min_count, [&](const Bag& bag) { emit(id, bag); });
    };
    const auto counts = count_records(job, tally).reduce<std::string, Bag>(add_records);
    const auto count_document = [](const std::string&, const Bag& bag, auto& emit) {
      bag.for_each([&](std::string_view term, std::uint64_t) { emit(term, 1); });
    };
    const auto vocabulary =
        counts.map_reduce<std::string, std::uint64_t>(count_document, std::plus{});
    const auto matrix = SparseMatrix::from_bags(counts, vocabulary);

    matrix.rows.map<std::string>([](const auto& id, std::uint64_t, auto& emit) { emit(id); })
        .write(job.output_file("documents.tsv"));
    vocabulary.write(job.output_file("terms.tsv"));
    Output& file = job.output_file("matrix." + kind);
    if (kind == "mtx") write_matrix_market(matrix, file);
    if (kind == "csv") write_dense_csv(matrix, file, raw);
    if (kind == "h5") write_csr(matrix, file);
  }
};

}  // namespace

Command jobs::tdm() { return command<Tdm>(); }
