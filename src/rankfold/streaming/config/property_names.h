#pragma once

#include <string>
#include <string_view>

#include "rankfold/streaming/config/properties.h"

namespace rankfold::detail::streaming {

std::string current_name(std::string_view name);
std::string_view old_name(std::string_view current);  // empty if it has had no other

// Throws a UsageError for a property that would change the result, and is not supported.
void refuse_unsupported(const Properties& properties);

}  // namespace rankfold::detail::streaming
