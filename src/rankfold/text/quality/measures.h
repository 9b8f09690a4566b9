#pragma once

// What the quality rules measure of a document. Each group of counts takes one pass, when it is
// first asked for.

#include <optional>
#include <string_view>

#include "rankfold/text/quality/repeats.h"

namespace rankfold::detail {

class TextMeasures {
 public:
  // A share of nothing is 0. `text` must outlive the calls that follow.
  void start(std::string_view text);

  // A word is a token that is not all punctuation.
  double word_count() { return static_cast<double>(tokens().words); }
  double token_count() { return static_cast<double>(tokens().all); }
  double mean_word_length() { return share(tokens().characters_of_words, tokens().words); }
  double hashes_per_token();
  double ellipses_per_token();
  double letter_token_share() { return share(tokens().with_letters, tokens().all); }
  double stop_word_count();
  double line_ends_per_token();
  bool has_more_line_ends_per_token(double most);  // which reads no further than it must

  double bullet_line_share() { return share(lines().with_bullets, lines().all); }
  double ellipsis_line_share() { return share(lines().with_ellipses, lines().all); }
  double repeated_line_share();
  double repeated_line_chars() { return share(lines().repeated.characters, characters()); }
  double repeated_paragraph_share() { return share(paragraphs().repeated.items, paragraphs().all); }
  double repeated_paragraph_chars() {
    return share(paragraphs().repeated.characters, characters());
  }
  double top_ngram_chars(std::size_t n) { return share(ngrams().of_top.at(n), characters()); }
  double repeated_ngram_chars(std::size_t n) {
    return share(ngrams().of_repeats.at(n), characters());
  }

  // These leave out lines of white space.
  double punctuated_line_share() { return share(lines().punctuated, lines().with_text); }
  double short_line_share(std::size_t most_characters);
  double repeated_text_share();

 private:
  struct TokenCounts {
    std::uint64_t all = 0;
    std::uint64_t words = 0;
    std::uint64_t characters_of_words = 0;
    std::uint64_t with_letters = 0;
    unsigned stop_words = 0;  // a bit for each
  };
  struct LineCounts {
    std::uint64_t all = 0;
    std::uint64_t not_empty = 0;
    std::uint64_t with_text = 0;
    std::uint64_t with_bullets = 0;
    std::uint64_t with_ellipses = 0;
    std::uint64_t punctuated = 0;
    std::uint64_t characters = 0;
    RepeatCounts repeated;
    RepeatCounts repeated_text;
  };
  struct ParagraphCounts {
    std::uint64_t all = 0;
    RepeatCounts repeated;
  };

  static double share(std::uint64_t part, std::uint64_t whole) {
    return whole == 0 ? 0 : static_cast<double>(part) / static_cast<double>(whole);
  }
  std::size_t length_of(std::string_view part) const;
  std::uint64_t characters() { return lines().characters + line_ends_; }
  const TokenCounts& tokens() { return tokens_ ? *tokens_ : count_tokens(false); }
  const NgramCover& ngrams();
  const LineCounts& lines();
  const ParagraphCounts& paragraphs();
  const TokenCounts& count_tokens(bool with_ngrams);
  void add_item(ItemRun& items, std::uint64_t hash, std::size_t characters, RepeatCounts& total);

  std::string_view text_;
  bool is_ascii_ = true;
  std::uint64_t line_ends_ = 0;
  std::optional<TokenCounts> tokens_;
  std::optional<NgramCover> ngrams_;
  std::optional<LineCounts> lines_;
  std::optional<ParagraphCounts> paragraphs_;
  ItemRun items_;
  ItemRun other_items_;
  RepeatFinder finder_;
};

std::string_view without_white_space(std::string_view text);  // at its ends, also beyond ASCII

}  // namespace rankfold::detail
