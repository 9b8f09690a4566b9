// A term-document matrix in three stages: each document's counts, the vocabulary with document
// frequencies, and the rows with terms replaced by their columns.

#include <rankfold/rankfold.h>

#include "jobs.h"

using namespace rankfold;

namespace {

using Counts = Dataset<std::string, std::uint64_t>;

struct Tdm {
  static constexpr About about{"tdm", "Build a term-document matrix", "posts.seq -o matrix/ --min-count 3\ncorpus/ -o matrix/ --matrix h5"};
  std::uint64_t min_count = 1;
  std::string kind = "mtx";
  bool raw = false;
  TextFormat format;
  Analysis analysis{Tokens::words, true, true, true, 1, "english", "porter"};

  void declare(Options& options) {
    options.output_files = {"documents.tsv", "terms.tsv", "matrix.mtx", "matrix.csv", "matrix.h5"};
    options.add("--min-count N", min_count, "Keep a term where a document has it this often");
    options.choice("--matrix", kind, {{"mtx", "mtx"}, {"csv", "csv"}, {"h5", "h5"}}, "Matrix Market, dense CSV or CSR in HDF5");
    options.flag("--raw", raw, "In CSV, leave text that looks like a formula as it is");
    declare_options(options, format);
    declare_options(options, analysis);
  }

  // Each document's id with a count of 0, and then its terms with theirs.
  Counts count_terms(Job& job) const {
    using Bag = std::vector<std::pair<std::string, std::uint64_t>>;
    Terms terms = job.terms(analysis);
    Tally tally(job.engine());
    Bag bag;
    const auto fill_bags = [&](const TextRecord& record, auto& emit) {
      terms.for_each(record.text, [&](std::string_view term) { tally.add(term); });
      bag.clear();
      tally.drain([&](std::string_view term, std::uint64_t count) {
        if (bag.size() == 10000) emit(record.id, std::exchange(bag, {}));
        bag.emplace_back(term, count);
      });
      emit(record.id, bag);
    };
    const auto add_bags = [&](const std::string& id, auto& bags, auto& emit) {
      for (const Bag& one : bags) {
        for (const auto& [term, count] : one) tally.add(term, count);
      }
      emit(id, 0);
      tally.drain([&](std::string_view term, std::uint64_t count) {
        if (count >= min_count) emit(term, count);
      });
    };
    return job.records(format, Grain::words).group<std::string, Bag>(fill_bags).reduce<std::string, std::uint64_t>(add_bags);
  }

  static Counts numbered(const Counts& names) {
    return names.with_positions().map<std::string, std::uint64_t>([](const auto& name, const auto& placed, auto& emit) { emit(name, placed.second); });
  }

  void run(Job& job) const {
    const Counts counts = count_terms(job);
    const Counts documents = counts.filter([](const auto&, std::uint64_t count) { return count == 0; });
    // A reduce leaves each rank one range of the documents.
    std::uint64_t rows_begun = job.comm().sum_before(documents.records(Order::any).count());
    const auto entries = counts.map<std::string, std::pair<std::uint64_t, std::uint64_t>>([&](const auto& term, std::uint64_t count, auto& emit) {
      count == 0 ? void(++rows_begun) : emit(term, std::pair(rows_begun - 1, count));
    });
    const Counts vocabulary = entries.map_reduce<std::string, std::uint64_t>([](const auto& term, const auto&, auto& emit) { emit(term, 1); }, std::plus{});
    const Counts columns = numbered(vocabulary);
    const SparseMatrix matrix{translate(entries, columns), numbered(documents), columns};

    documents.map<std::string>([](const auto& id, std::uint64_t, auto& emit) { emit(id); }).write(job.output_file("documents.tsv"));
    vocabulary.write(job.output_file("terms.tsv"));
    Output& file = job.output_file("matrix." + kind);
    if (kind == "mtx") write_matrix_market(matrix, file);
    if (kind == "csv") write_dense_csv(matrix, file, raw);
    if (kind == "h5") write_csr(matrix, file);
  }
};

}  // namespace

Command jobs::tdm() { return command<Tdm>(); }
