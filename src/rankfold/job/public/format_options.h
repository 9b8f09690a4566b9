#pragma once

// The options that the jobs of one kind share.

#include "rankfold/cli/public/options.h"
#include "rankfold/formats/public/text_format.h"
#include "rankfold/text/public/analysis.h"

namespace rankfold {

void declare_options(Options& options, TextFormat& format);
void declare_options(Options& options, Analysis& analysis);
// `use` says which of --decimal and --time-format apply.
void declare_options(Options& options, TableFormat& format, Field::Use use = Field::Use::text);

}  // namespace rankfold
