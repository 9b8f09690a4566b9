#pragma once

#include <memory>
#include <string_view>

#include "rankfold/base/public/function_ref.h"
#include "rankfold/text/public/analysis.h"

namespace rankfold::detail {

// Splits a run of valid UTF-8 without ASCII white space. No kind of token crosses such space.
class Tokenizer : Immovable {
 public:
  using Visit = FunctionRef<void(std::string_view)>;

  explicit Tokenizer(Tokens tokens);
  ~Tokenizer();
  void split(std::string_view run, Visit visit);

  // The two ways to find words, which must agree on ASCII.
  static void ascii_words(std::string_view text, Visit visit);
  void unicode_words(std::string_view text, Visit visit);

 private:
  struct Icu;
  Tokens tokens_;
  std::unique_ptr<Icu> icu_;
};

}  // namespace rankfold::detail
