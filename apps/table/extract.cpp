// Writes chosen fields as CSV, in input order.

#include "jobs.h"

using namespace jobs;

namespace {

struct Extract {
  static constexpr About about{"extract", "Write chosen fields of JSON Lines or a table as CSV",
                               "export.jsonl --fields _id,user.name,created -o users.csv"};
  std::string list;
  bool raw = false;
  TableFormat format;

  void declare(Options& options) {
    options.add("--fields A,B.C", list, "Names, dotted paths or numbers").required();
    options.flag("--raw", raw, "Leave text that a spreadsheet would take for a formula as it is");
    declare_options(options, format);
  }

  void run(Job& job) const {
    std::vector<std::string_view> cells = split(list, ",");
    std::vector<Field> fields;
    fields.reserve(cells.size());
    for (std::string_view& name : cells) {
      name = trim(name);
      fields.push_back({std::string(name), Field::Use::text, "--fields"});
    }
    if (cells.empty() || std::ranges::count(cells, "") > 0)
      throw UsageError("--fields takes names such as a,b.c");
    Bytes line;
    append_csv_line(line, raw, cells);
    const std::string header(line.view());
    const auto to_csv = [&](const Row& row, auto& emit) {
      for (std::size_t i = 0; i < cells.size(); ++i) cells[i] = row.text(i);
      line.clear();
      append_csv_line(line, raw, cells);
      emit(line.view());
    };
    job.rows(format, fields, true)
        .map<std::string>(to_csv)
        .write(job.output(), header,
               [](const std::string& text, Nothing, TextWriter& out) { out.text().append(text); });
  }
};

}  // namespace

Command jobs::extract() { return command<Extract>(); }
