// A term-document matrix in three stages: each document's counts, the vocabulary with document
// frequencies, and the rows with terms replaced by their columns.

#include "text/tdm/count_terms.h"
#include "text/tdm/vocabulary.h"

using namespace jobs;

namespace {

struct Tdm {
  static constexpr About about{
      "tdm", "Build a term-document matrix",
      "posts.seq -o matrix/ --min-count 3\ncorpus/ -o matrix/ --matrix h5"};
  std::uint64_t min_count = 1;
  Pruning pruning;
  bool is_tfidf = false;
  std::string kind = "mtx";
  TextFormat format;
  Analysis analysis{Tokens::words, true, true, true, 1, "english", "porter"};

  void declare(Options& options) {
    options.resumable = true;
    options.output_files = {"documents.tsv", "terms.tsv", "matrix.mtx", "matrix.csv", "matrix.h5"};
    options.add("--min-count N", min_count, "Keep a term where a document has it this often");
    pruning.declare(options);
    options.choice("--weighting", is_tfidf, {{"counts", false}, {"tfidf", true}},
                   "TF-IDF is scikit-learn's");
    options.choice("--matrix", kind, {{"mtx", "mtx"}, {"csv", "csv"}, {"h5", "h5"}},
                   "Matrix Market, dense CSV or CSR in HDF5");
    declare_options(options, format);
    declare_options(options, analysis);
  }

  void run(Job& job) const {
    const auto counts = count_terms(job, format, analysis, min_count);
    const Vocabulary vocabulary = pruning.vocabulary_of(counts);
    auto matrix = SparseMatrix::from_terms(job, counts, vocabulary);
    if (is_tfidf) matrix = matrix.with_tfidf(vocabulary);

    matrix.rows.map<std::string>([](const auto& id, std::uint64_t, auto& emit) { emit(id); })
        .write(job.output_file("documents.tsv"));
    vocabulary.write(job.output_file("terms.tsv"));
    Output& file = job.output_file("matrix." + kind);
    if (kind == "mtx") write_matrix_market(matrix, file);
    if (kind == "csv") write_dense_csv(job, matrix, file, job.settings().output.raw);
    if (kind == "h5") write_csr(job, matrix, file);
  }
};

}  // namespace

Command jobs::tdm() { return command<Tdm>(); }
