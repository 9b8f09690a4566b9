#pragma once

#include "rankfold/output/public/output_options.h"

namespace rankfold::detail {

std::optional<RowFormat> row_format_named(const std::string& path);

// By --output-format or the name's extension, if either says. Throws a UsageError where they
// disagree, or the name promises a format that cannot be written.
std::optional<RowFormat> row_format_of(const OutputOptions& options);

}  // namespace rankfold::detail
