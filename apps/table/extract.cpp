// Writes chosen fields, in input order.

#include "jobs.h"

using namespace jobs;

namespace {

struct Extract {
  static constexpr About about{"extract", "Write chosen fields of JSON Lines or a table as CSV",
                               "export.jsonl --fields _id,user.name,created -o users.csv", "field"};
  std::string list;
  TableSource source;

  void declare(Options& options) {
    options.resumable = true;
    options.add("--fields A,B.C", list, "Names, dotted paths or numbers").required();
    source.declare(options);
  }

  void run(Job& job) const {
    Columns columns{.names = {}, .in_tsv = true, .usual = RowFormat::csv, .spreads = true};
    std::vector<Field> fields;
    for (const std::string_view name : split(list, ",")) {
      columns.names.emplace_back(trim(name));
      fields.push_back({columns.names.back(), Field::Use::text, "--fields"});
    }
    if (fields.empty() || std::ranges::count(columns.names, "") > 0)
      throw UsageError("--fields takes names such as a,b.c");
    std::vector<CellView> cells(fields.size());
    const auto pick = [&](const Row& row, auto& emit) {
      for (std::size_t i = 0; i < cells.size(); ++i) cells[i] = row.cell(i);
      emit(Nothing{}, cells);
    };
    source.rows(job, fields, true)
        .map<Nothing, std::vector<Cell>>(pick)
        .write(job.output(), columns);
  }
};

}  // namespace

Command jobs::extract() { return command<Extract>(); }
