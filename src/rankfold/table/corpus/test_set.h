#pragma once

#include "rankfold/table/corpus/cleaning_request.h"

namespace rankfold::detail {

// Collective. The n-grams of each document, or of each text in any field of a table. Throws an
// Error if there are none, since nothing would then be found.
HashSet read_test_ngrams(Job& job, const std::vector<std::string>& paths, std::size_t words);

}  // namespace rankfold::detail
