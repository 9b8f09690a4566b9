#pragma once

#include <functional>
#include <string>

namespace rankfold::detail {

using Stemmer = std::function<std::string(const std::string& word)>;

// One of Snowball's algorithms, for UTF-8. Throws a UsageError that lists them.
Stemmer make_stemmer(const std::string& algorithm);

}  // namespace rankfold::detail
