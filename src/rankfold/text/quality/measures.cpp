// The counts behind the quality rules, with the details as datatrove has them. Lengths are in
// characters, and CRLF counts as one line end.

#include "rankfold/text/quality/measures.h"

#include "rankfold/base/public/strings.h"
#include "rankfold/text/quality/english_tokens.h"
#include "rankfold/text/unicode.h"

namespace rankfold::detail {
namespace {

std::uint64_t count_occurrences(std::string_view text, std::string_view wanted) {
  std::uint64_t count = 0;
  for (std::size_t at = 0; (at = before_text(text, wanted)) < text.size(); ++count)
    text.remove_prefix(at + wanted.size());
  return count;
}

unsigned stop_words_among(std::span<const std::uint64_t> hashes) {
  constexpr std::array words{"the", "be", "to", "of", "and", "that", "have", "with"};
  unsigned found = 0;
  for (std::size_t i = 0; i < words.size(); ++i)
    found |= std::ranges::find(hashes, hash_of_word(words[i])) != hashes.end() ? 1U << i : 0U;
  return found;
}

struct TokenShape {
  std::size_t characters = 0;
  bool is_word = false;
  bool has_letter = false;
};

TokenShape shape_of_token(std::string_view token) {
  TokenShape shape;
  for (; !token.empty(); ++shape.characters) {
    if (const char c = token[0]; is_ascii(c)) {
      shape.has_letter |= is_letter(c);
      shape.is_word |= is_letter(c) || is_digit(c);
      token.remove_prefix(1);
      continue;
    }
    const char kind = shape_of(token);
    shape.has_letter |= kind == 'U' || kind == 'L';
    shape.is_word |= !is_punctuation(take_first(token));
  }
  return shape;
}

}  // namespace

std::string_view without_white_space(std::string_view text) {
  text = trim(text);
  for (std::string_view rest = text;
       !rest.empty() && !is_ascii(rest[0]) && is_white_space(take_first(rest));)
    text = rest = trim(rest);
  for (std::string_view rest = text;
       !rest.empty() && !is_ascii(rest.back()) && is_white_space(take_last(rest));)
    text = rest = trim(rest);
  return text;
}

void TextMeasures::start(std::string_view text) {
  text_ = text;
  unsigned char bits = 0;
  for (const char byte : text) bits |= static_cast<unsigned char>(byte);
  is_ascii_ = bits < 0x80;
  line_ends_ = count_line_ends(text);
  tokens_.reset();
  ngrams_.reset();
  lines_.reset();
  paragraphs_.reset();
}

std::size_t TextMeasures::length_of(std::string_view part) const {
  return is_ascii_ ? part.size() : count_characters(part);
}

const TextMeasures::TokenCounts& TextMeasures::count_tokens(bool with_ngrams) {
  TokenCounts counts;
  const auto flush = [&] {
    counts.all += items_.hashes().size();
    counts.stop_words |= stop_words_among(items_.hashes());
    if (with_ngrams) finder_.measure_ngrams(items_, *ngrams_);
    items_.clear();
  };
  std::uint64_t plain_words = 0;
  std::uint64_t plain_characters = 0;
  const auto add_plain = [&](std::string_view word) __attribute__((always_inline)) {
    ++plain_words;
    plain_characters += word.size();
    items_.add(hash_of_word(word), word.size());
    if (items_.is_full()) [[unlikely]]
      flush();
  };
  for_each_english_token(text_, add_plain, [&](std::string_view token) {
    const TokenShape shape =
        is_plain_word(token) ? TokenShape{token.size(), true, true} : shape_of_token(token);
    counts.words += shape.is_word ? 1U : 0U;
    counts.characters_of_words += shape.is_word ? shape.characters : 0;
    counts.with_letters += shape.has_letter ? 1U : 0U;
    items_.add(hash_of_word(token), shape.characters);
    if (items_.is_full()) flush();
  });
  flush();
  counts.words += plain_words;
  counts.with_letters += plain_words;
  counts.characters_of_words += plain_characters;
  return tokens_.emplace(counts);
}

const NgramCover& TextMeasures::ngrams() {
  if (ngrams_) return *ngrams_;
  const NgramCover& cover = ngrams_.emplace();
  count_tokens(true);
  return cover;
}

void TextMeasures::add_item(ItemRun& items, std::uint64_t hash, std::size_t characters,
                            RepeatCounts& total) {
  items.add(hash, characters);
  if (!items.is_full()) return;
  finder_.count_repeats(items, total);
  items.clear();
}

const TextMeasures::LineCounts& TextMeasures::lines() {
  if (lines_) return *lines_;
  LineCounts& counts = lines_.emplace(LineCounts{});
  for_each_line(text_, [&](std::string_view line) {
    ++counts.all;
    if (line.empty()) return;
    const std::size_t characters = length_of(line);
    const std::uint64_t hash = hash_bytes(line);
    ++counts.not_empty;
    counts.characters += characters;
    add_item(items_, hash, characters, counts.repeated);
    const std::string_view bare = without_white_space(line);
    if (bare.empty()) return;
    ++counts.with_text;
    counts.with_bullets += bare.starts_with('-') || bare.starts_with("•") ? 1U : 0U;
    counts.with_ellipses += bare.ends_with("...") || bare.ends_with("…") ? 1U : 0U;
    counts.punctuated += is_sentence_terminal(take_last(line)) ? 1U : 0U;
    add_item(other_items_, hash, characters, counts.repeated_text);
  });
  finder_.count_repeats(items_, counts.repeated);
  finder_.count_repeats(other_items_, counts.repeated_text);
  items_.clear();
  other_items_.clear();
  return counts;
}

const TextMeasures::ParagraphCounts& TextMeasures::paragraphs() {
  if (paragraphs_) return *paragraphs_;
  ParagraphCounts& counts = paragraphs_.emplace(ParagraphCounts{});
  std::uint64_t hash = 0;
  std::size_t characters = 0;  // with a line end after each line
  const auto end_paragraph = [&] {
    if (characters == 0) return;
    ++counts.all;
    add_item(items_, std::exchange(hash, 0), std::exchange(characters, 0) - 1, counts.repeated);
  };
  if (lines().not_empty == lines().all) return counts;  // one paragraph repeats nothing
  for_each_line(without_white_space(text_), [&](std::string_view line) {
    if (line.empty()) return end_paragraph();
    hash = scrambled(hash * rolling_base + hash_bytes(line));
    characters += length_of(line) + 1;
  });
  end_paragraph();
  finder_.count_repeats(items_, counts.repeated);
  items_.clear();
  return counts;
}

double TextMeasures::hashes_per_token() {
  return share(count_occurrences(text_, "#"), tokens().all);
}

double TextMeasures::ellipses_per_token() {
  return share(count_occurrences(text_, "...") + (is_ascii_ ? 0 : count_occurrences(text_, "…")),
               tokens().all);
}

double TextMeasures::stop_word_count() { return std::popcount(tokens().stop_words); }

double TextMeasures::line_ends_per_token() { return share(line_ends_, tokens().all); }

bool TextMeasures::has_more_line_ends_per_token(double most) {
  // Each run that starts in ASCII has at least one token.
  std::uint64_t runs = 0;
  if (!tokens_)
    for_each_word(text_, [&](std::string_view run) { runs += is_ascii(run[0]) ? 1U : 0U; });
  return (runs == 0 || share(line_ends_, runs) > most) && line_ends_per_token() > most;
}

// A line end at either end of the text stands beside an empty line.
double TextMeasures::repeated_line_share() {
  if (text_.empty()) return 0;
  const std::uint64_t empty =
      (is_line_end(text_.front()) ? 1U : 0U) + (is_line_end(text_.back()) ? 1U : 0U);
  return share(lines().repeated.items + empty / 2, lines().not_empty + empty);
}

double TextMeasures::short_line_share(std::size_t most_characters) {
  std::uint64_t count = 0;
  for_each_line(text_, [&](std::string_view line) {
    const bool is_short = line.size() / 4 <= most_characters && length_of(line) <= most_characters;
    count += is_short && !without_white_space(line).empty() ? 1U : 0U;
  });
  return share(count, lines().with_text);
}

double TextMeasures::repeated_text_share() {
  return share(lines().repeated_text.characters, lines().characters);
}

}  // namespace rankfold::detail
