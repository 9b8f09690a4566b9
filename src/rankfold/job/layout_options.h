#pragma once

#include "rankfold/cli/public/options.h"
#include "rankfold/formats/public/table_format.h"

namespace rankfold::detail {

// What tables, graphs and corpora can be told about their rows.
void declare_layout(Options& options, TableFormat& format);

}  // namespace rankfold::detail
