#pragma once

// The options that the jobs of one kind share.

#include "rankfold/formats/documents.h"
#include "rankfold/job/options.h"
#include "rankfold/text/analyzer.h"

namespace rankfold {

void declare_options(Options& options, TextFormat& format);
void declare_options(Options& options, Analysis& analysis);
// `use` says which of --decimal and --time-format apply.
void declare_options(Options& options, TableFormat& format, Field::Use use = Field::Use::text);

}  // namespace rankfold
