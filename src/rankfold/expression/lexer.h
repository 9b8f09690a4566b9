#pragma once

// Takes a query or a condition apart, a token at a time.

#include <memory>
#include <string>
#include <string_view>

#include "rankfold/base/public/error.h"

namespace rankfold::detail {

// A condition's bare names may hold . : $ and @, as in time:day, and it has no reserved words but
// its operators.
enum class Grammar : std::uint8_t { condition, sql };

// A mistake in a user's text, whose message shows where it is.
struct PlacedError : UsageError {
  using UsageError::UsageError;
};

struct TextPlace {
  std::shared_ptr<const std::string> text = nullptr;
  std::size_t offset = 0;

  std::string message(const std::string& reason) const;  // with the line and a caret
  [[noreturn]] void refuse(const std::string& reason) const { throw PlacedError(message(reason)); }
  // Gives this place to a UsageError from `work` that has none.
  template <class Work>
  auto guard(Work work) const {
    try {
      return work();
    } catch (const PlacedError&) {
      throw;
    } catch (const UsageError& error) {
      refuse(error.what());
    }
  }
};

class Lexer {
 public:
  enum class Kind { end, word, quoted_name, text, number, sign };
  struct Token {
    Kind kind = Kind::end;
    std::string text = {};
    std::size_t start = 0;
    std::size_t end = 0;

    bool is(std::string_view word) const;  // a keyword in any letter case, or a sign
    bool is_among(std::string_view words_between_spaces) const;
  };

  Lexer(std::string text, Grammar of_text);

  const Grammar grammar;

  const Token& next() const { return next_; }
  Token after_next() const { return token_from(next_.end); }
  Token take();
  bool next_is(std::string_view word) const { return next_.is(word); }
  bool take_if(std::string_view word);
  void expect(std::string_view word);

  TextPlace place() const { return {text_, next_.start}; }
  std::string text_since(const TextPlace& start) const;  // to the end of the last token taken
  [[noreturn]] void refuse(const std::string& reason) const { place().refuse(reason); }

 private:
  Token token_from(std::size_t at) const;
  std::size_t skip_spaces_and_comments(std::size_t at) const;
  std::size_t end_of_word(std::size_t at) const;
  std::size_t end_of_number(std::size_t at) const;

  std::shared_ptr<const std::string> text_;
  Token next_;
  std::size_t end_of_last_ = 0;
};

// The one name of a type that has several, as in a cast. Empty for another word.
std::string_view type_named(std::string_view word);

}  // namespace rankfold::detail
