#pragma once

#include <string>

namespace rankfold::detail {

// Whether the file is empty, or holds what --report writes, so that a new report may replace it.
bool is_earlier_report(const std::string& path);

}  // namespace rankfold::detail
