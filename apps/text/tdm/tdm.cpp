// A term-document matrix in three stages: each document's counts, the vocabulary with document
// frequencies, and the rows with terms replaced by their columns.

#include <fmt/format.h>

#include <map>

#include "jobs.h"
#include "text/tdm/matrix.h"

namespace jobs {

// Each document's terms that occur at least `min_count` times. Records with one id are one
// document.
DocumentTerms count_terms(Job& job, const TextFormat& format, const Analysis& analysis,
                          std::uint64_t min_count) {
  Tally tally(job.engine());
  const auto by_document = [&] {
    Terms terms = job.terms(analysis);
    const auto count_record = [&](const TextRecord& record, auto& emit) {
      terms.for_each(record.text, [&](std::string_view term) { tally.add(term); });
      tally.drain(1, [&](const Bag& bag) { emit(record.id, bag); });
    };
    return job.records(format, Grain::words).group<std::string, Bag>(count_record);
  };
  TermsPiece piece;
  piece.rank = static_cast<std::size_t>(job.comm().rank());
  using ByRank = std::map<std::size_t, std::uint64_t>;
  Accumulator documents(job.engine(), ByRank(), [](ByRank a, ByRank b) {
    a.merge(b);
    return a;
  });
  const auto add_records = [&](const std::string& id, auto& bags, auto& emit) {
    for (const Bag& bag : bags) tally.add(bag);
    piece.is_first = true;
    tally.drain(min_count, [&](const Bag& bag) {
      piece.terms.clear();
      piece.terms.add(bag);
      emit(id, piece);
      piece.is_first = false;
    });
    (*documents)[piece.rank] = ++piece.place;
  };
  const auto pieces = by_document().reduce<std::string, TermsPiece>(add_records);
  // Ranks reduce ranges of ids in order, so their places follow each other.
  std::vector<std::uint64_t> first_rows;
  std::uint64_t before = 0;
  for (const auto& [rank, count] : documents.total()) {
    first_rows.resize(rank + 1, before);
    before += count;
  }
  return {pieces, first_rows, before};
}

// Which terms get a column.
struct Pruning {
  std::uint64_t least = 1;
  double largest_share = 1;

  void declare(Options& options) {
    options.add("--min-documents N", least, "Keep a term that so many documents have");
    options.add("--max-documents FRACTION", largest_share, std::pair(0.0, 1.0),
                "Keep a term that at most this share of them have");
  }

  // Each such term, with the number of documents that have it.
  Vocabulary vocabulary_of(const DocumentTerms& documents) const {
    const auto count_document = [](const std::string&, const TermsPiece& piece, auto& emit) {
      piece.terms.for_each([&](std::string_view term, std::uint64_t) { emit(term, 1); });
    };
    Vocabulary all =
        documents.pieces.map_reduce<std::string, std::uint64_t>(count_document, std::plus{});
    if (least <= 1 && largest_share == 1) return all;
    const double most = largest_share * static_cast<double>(documents.count);
    Vocabulary kept = all.filter([&](const std::string&, std::uint64_t count) {
      return count >= least && static_cast<double>(count) <= most;
    });
    if (kept.size() > 0 || all.size() == 0) return kept;
    throw Error(
        fmt::format("no term is in at least {} and at most {:g} of the {}; see --min-documents and "
                    "--max-documents",
                    least, most, show_count(documents.count, "document")));
  }
};

}  // namespace jobs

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
