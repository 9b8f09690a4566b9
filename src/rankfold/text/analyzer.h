#pragma once

#include <string>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "rankfold/text/stemmer.h"
#include "rankfold/text/tokenizer.h"

namespace rankfold {

// The steps from text to terms, in the order in which they are applied.
struct Analysis {
  Tokens tokens = Tokens::whitespace;
  bool drop_numbers = false;
  bool drop_possessives = false;
  bool lowercase = false;
  std::size_t min_length = 1;      // in characters
  std::string stopwords = "none";  // or "english", or a file
  std::string stem = "none";       // or one of Snowball's algorithms

  bool needs_unicode() const {
    return tokens != Tokens::whitespace || drop_numbers || lowercase || min_length > 1 ||
           stem != "none";
  }
  bool changes_words() const { return needs_unicode() || drop_possessives || stopwords != "none"; }
};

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
  std::string word_;
};

}  // namespace rankfold
