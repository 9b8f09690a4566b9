#pragma once

#include <string>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "rankfold/text/stemmer.h"
#include "rankfold/text/tokenizer.h"

namespace rankfold::detail {

// Lucene's 33.
std::vector<std::string> english_stop_words();

class Analyzer {
 public:
  // Stems are remembered, within `memory`. Throws a UsageError for an unknown stemmer.
  Analyzer(Analysis analysis, const std::vector<std::string>& stop_words, std::size_t memory);

  // Appends the terms of a run without white space, each followed by a space.
  void analyze(std::string_view run, std::string& terms);

 private:
  const std::string& stem_of(const std::string& word);

  Analysis analysis_;
  Tokenizer tokenizer_;
  std::unordered_set<std::string> stop_words_;
  Stemmer stemmer_;
  std::unordered_map<std::string, std::string> stems_;
  std::size_t memory_;
  std::size_t stems_bytes_ = 0;
  std::string composed_;
  std::string word_;
};

}  // namespace rankfold::detail
