#pragma once

#include <map>
#include <string>

#include "rankfold/cli/public/options.h"
#include "rankfold/formats/public/text_format.h"

namespace rankfold {

// What a query has beside its text. See Job::sql().
struct SqlOptions {
  std::map<std::string, std::string> tables = {};      // paths, by the names that the query uses
  std::map<std::string, std::string> parameters = {};  // the values of $NAME
  // How inputs are read, unless read() says otherwise. `format.table` is for tables.
  TextFormat format = {};

  // Adds --table, --param and the options for reading.
  void declare(Options& options);
};

std::string sql_functions();  // the manual's list of them, in Markdown

}  // namespace rankfold
