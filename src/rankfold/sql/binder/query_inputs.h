#pragma once

#include "rankfold/job/public/job.h"
#include "rankfold/sql/parser/statement.h"
#include "rankfold/sql/public/sql_options.h"
#include "rankfold/table/plan/query.h"

namespace rankfold::detail {

using Views = std::map<std::string, FrontEndStep>;  // tables that are queries, by name

// The inputs that a query names, each opened once and known to be a table or a corpus.
class QueryInputs : Immovable {
 public:
  struct QueryInput {
    Input* input;
    TextFormat format;
    bool is_corpus;
    const FrontEndStep* view = nullptr;  // then `input` is the one that it streams, if any
  };

  QueryInputs(Job& job, SqlOptions options, Views views, const Statement& root);  // collective

  const QueryInput& of(const TableReference& table) const { return by_reference_.at(&table); }
  const std::string& zone() const { return options_.format.table.zone; }
  bool is_used_again(const Statement& query) const { return uses_.at(&query) > 1; }  // by a FROM

 private:
  void open_all(const Statement& statement, bool names_text);
  void open_all(const TableReference& table, bool names_text);
  Input& open(const TableReference& table, const std::string& encoding);

  Job& job_;
  SqlOptions options_;
  Views views_;
  std::map<std::pair<std::vector<std::string>, std::string>, Input*> by_paths_;  // and encoding
  std::map<const TableReference*, QueryInput> by_reference_;
  std::set<const TableReference*> visited_;
  std::map<const Statement*, std::size_t> uses_;
};

// Those of tables and of corpora together, which read() takes too.
void declare_read_options(Options& options, TextFormat& format);

}  // namespace rankfold::detail
