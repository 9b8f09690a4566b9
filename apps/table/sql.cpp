// A query in SQL, over any tables and corpora.

#include <fstream>

#include "jobs.h"

using namespace jobs;

namespace {

std::string text_of_file(const std::string& path) {
  std::ifstream file(path);
  std::string text(mib + 1, '\0');  // enough to be refused as too long
  file.read(text.data(), std::ssize(text));
  if (!file.is_open() || file.bad()) throw UsageError("-f: cannot read " + path);
  return text.substr(0, static_cast<std::size_t>(file.gcount()));
}

struct Sql {
  static constexpr About about{
      "sql", "Run a query in SQL",
      "\"SELECT path, count(*) AS hits FROM 'logs/' WHERE status = 200 GROUP BY path ORDER BY hits "
      "DESC LIMIT 10\"\n"
      "-f report.sql --table orders=orders/ --param since=2024-01-01 -o report.parquet"};

  std::string query;
  std::string file;
  bool explains = false;
  bool lists_functions = false;
  SqlOptions sql;
  DedupChoice dedup;

  void declare(Options& options) {
    options.resumable = options.writes_table = options.inputs_optional = true;
    options.only_explains = [this] { return explains || lists_functions; };
    options.add("QUERY", query, "It names its tables, as in FROM 'sales.csv'");
    options.add("-f,--file PATH", file, "Take the query from this file");
    options.flag("--explain", explains, "Print the plan, and run nothing");
    options.flag("--functions", lists_functions, "List the functions");
    sql.declare(options);
    dedup.declare(options);
  }

  void run(Job& job) const {
    if (lists_functions) return job.write(sql_functions());
    if (query.empty() == file.empty() || !job.settings().inputs.empty())
      throw UsageError(
          "sql takes one query, in quotes or with -f; it names its tables, as in FROM 'sales.csv'");
    const std::string text =
        file.empty() ? query : job.comm().broadcast(job.comm().is_root() ? text_of_file(file) : "");
    Table result = job.sql(text, sql);
    if (const auto chosen = dedup.chosen()) result = result.dedup(job, *chosen);
    explains ? job.write(result.explain(job.output())) : result.write(job.output());
  }
};

}  // namespace

Command jobs::sql() { return command<Sql>(); }
