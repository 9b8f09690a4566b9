// The largest numbers in a field, or the rows that have them.

#include "jobs.h"

namespace jobs {

using Texts = std::vector<std::string>;
using NamedRow = std::pair<Texts, std::vector<Cell>>;  // a header's names, if any, and the cells

// Under their header's names if all rows have the same, and else in numbered columns.
void write_rows(const Dataset<Number::Key, NamedRow>& rows, Output& output) {
  const auto names_of = [](const auto&, const NamedRow& row) { return row.first; };
  const auto if_same = [](const Texts& a, const Texts& b) { return a == b ? a : Texts(); };
  const auto width_of = [](const auto&, const NamedRow& row) { return row.second.size(); };
  const auto wider = [](std::size_t a, std::size_t b) { return std::max(a, b); };
  Texts names = rows.reduce(names_of, if_same).value_or(Texts());
  names.resize(std::max(names.size(), rows.reduce(width_of, wider).value_or(1)));
  for (std::size_t i = 0; i < names.size(); ++i) {
    if (names[i].empty()) names[i] = "column" + std::to_string(i + 1);
  }
  const bool pads = output.row_format(RowFormat::tsv) != RowFormat::tsv;
  const auto cells_of = [&](const auto&, const NamedRow& row, auto& emit) {
    std::vector<Cell> cells = row.second;
    if (pads) cells.resize(names.size());
    emit(Nothing{}, cells);
  };
  rows.map<Nothing, std::vector<Cell>>(cells_of).write(output,
                                                       Columns{.names = names, .spreads = true});
}

}  // namespace jobs

using namespace jobs;

namespace {

using Largest = Descending<Number::Key>;

struct TopK {
  static constexpr About about{"topk", "Find the largest numbers in a field",
                               "patents.csv --field claims -k 4\npatents.csv --field claims --rows",
                               "value"};
  Field field{"", Field::Use::number};
  std::uint64_t count = 10;
  bool whole_rows = false;
  TableSource source;

  void declare(Options& options) {
    options.resumable = true;
    options.add("--field F", field.name, "A name, or a number from 1").required();
    options.add("-k N", count, "How many");
    options.flag("--rows", whole_rows,
                 "Give the rows, with ties in input order, instead of different numbers");
    source.declare(options, field.use);
  }

  void run(Job& job) const {
    if (!whole_rows)
      return source.table(job)
          .values(field)
          .group({"value"}, {})
          .select({"value"})
          .sort_by({"value:desc"}, count)
          .write(job.output(), {});

    const auto rows = source.rows(job, {field});
    const auto by_number = [](const Number::Key& number, const auto&) { return Largest{number}; };
    TopFilter contenders(job.engine(), count);  // so that few rows are copied
    const auto keep = [&](const Row& row, auto& emit) {
      const Number::Key number = row.number(0).key();
      if (contenders.admits(Largest{number})) emit(number, std::pair(row.names(), row.all_cells()));
    };
    write_rows(rows.map<Number::Key, NamedRow>(keep).top(count, by_number), job.output());
  }
};

}  // namespace

Command jobs::topk() { return command<TopK>(); }
