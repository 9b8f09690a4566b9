// The largest numbers in a field, or the rows that have them.

#include "jobs.h"

using namespace jobs;

namespace {

using Largest = Descending<Number::Key>;

struct TopK {
  static constexpr About about{
      "topk", "Find the largest numbers in a field",
      "patents.csv --field claims -k 4\npatents.csv --field claims --rows"};
  Field field{"", Field::Use::number};
  std::uint64_t count = 10;
  bool whole_rows = false;
  TableFormat format;

  void declare(Options& options) {
    options.add("--field F", field.name, "A name, or a number from 1").required();
    options.add("-k N", count, "How many");
    options.flag("--rows", whole_rows,
                 "Give the rows, with ties in input order, instead of different numbers");
    declare_options(options, format, field.use);
  }

  void run(Job& job) const {
    const auto rows = job.rows(format, {field});
    const auto by_number = [](const Number::Key& number, const auto&) { return Largest{number}; };
    if (!whole_rows) {
      rows.distinct<Number::Key>([](const Row& row, auto& emit) { emit(row.number(0).key()); })
          .top(count, by_number)
          .write(job.output(), "", [](const Number::Key& number, Nothing, TextWriter& out) {
            append_tsv_line(out.text(), Number::text_of(number));
          });
      return;
    }
    using Texts = std::vector<std::string>;
    TopFilter contenders(job.engine(), count);  // so that few rows are copied
    const auto keep = [&](const Row& row, auto& emit) {
      const Number::Key number = row.number(0).key();
      if (contenders.admits(Largest{number})) emit(number, row.all());
    };
    rows.map<Number::Key, Texts>(keep)
        .top(count, by_number)
        .write(job.output(), "", [](const Number::Key&, const Texts& cells, TextWriter& out) {
          append_tsv_line(out.text(), cells);
        });
  }
};

}  // namespace

Command jobs::topk() { return command<TopK>(); }
