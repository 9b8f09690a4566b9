#pragma once

#include <string>

namespace rankfold {

enum class Tokens {
  whitespace,   // runs between ASCII white space
  words,        // Unicode's words (UAX #29) that hold a letter or a digit
  punctuation,  // runs, with each punctuation mark at their ends split off
  alphanumeric  // runs of letters and digits
};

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

}  // namespace rankfold
