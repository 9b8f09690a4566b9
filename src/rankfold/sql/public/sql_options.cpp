#include "rankfold/sql/public/sql_options.h"

#include "rankfold/expression/functions/functions.h"
#include "rankfold/job/public/job.h"
#include "rankfold/sql/binder/bind_statement.h"
#include "rankfold/table/public/table.h"

namespace rankfold {

using namespace detail;

void SqlOptions::declare(Options& options) {
  const auto add_pairs = [&](const char* option, const char* help,
                             std::map<std::string, std::string>& pairs) {
    const auto add = [&pairs](const std::string& text) {
      const std::size_t sign = text.find('=');
      if (sign == 0 || sign == npos)
        throw UsageError(excerpt(text) + " is not a name, = and a value");
      if (!pairs.emplace(text.substr(0, sign), text.substr(sign + 1)).second)
        throw UsageError(excerpt(text.substr(0, sign)) + " is given more than once");
    };
    options.add_parsed(option, help, add).repeats = true;
  };
  add_pairs("--table NAME=PATH", "A table that the query can name", tables);
  add_pairs("--param NAME=VALUE", "The value of $NAME in the query. It is never SQL", parameters);
  declare_read_options(options, format);
}

std::string sql_functions() { return list_of_functions(); }

Table Job::sql(const std::string& query) { return sql(query, {}); }

Table Job::sql(const std::string& query, const SqlOptions& options) {
  return {engine(), {sql_query(*this, query, options, {})}};
}

}  // namespace rankfold
