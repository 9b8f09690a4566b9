// Samples the contexts of a word, such as an ambiguous abbreviation, by their typographic shape.
// A shape's contexts arrive sorted by hash, so its first few different ones are a fair sample.

#include <rankfold/rankfold.h>

#include "jobs.h"

using namespace rankfold;

namespace {

struct Contexts {
  static constexpr About about{"contexts", "Sample a word's contexts by their shape",
                               "gigaword/ --word Dr --max-per-shape 20"};
  std::string word;
  std::optional<Tokens> tokens;
  std::size_t window = 4;
  std::uint64_t most = 100;
  TextFormat format;

  void declare(Options& options) {
    options.add("--word W", word, "The token to look for").required();
    options.choice("--tokens", tokens,
                   {{"punctuation", Tokens::punctuation},
                    {"whitespace", Tokens::whitespace},
                    {"words", Tokens::words}},
                   "Default: punctuation, but whitespace for Gigaword");
    options.add("--window N", window, std::pair<std::size_t, std::size_t>(0, 10000),
                "Tokens on each side");
    options.add("--max-per-shape N", most, "The most contexts to keep of one shape");
    declare_options(options, format);
  }

  std::pair<std::string, std::string> shape_and_context(const Window& at) const {
    std::string shape;
    std::string context;
    for (std::size_t i = 0; i <= 2 * window; ++i) {
      shape += i == window ? '_' : (at[i].empty() ? '-' : shape_of(at[i]));
      (context += i == 0 ? "" : " ") += at[i].empty() ? "---" : at[i];
    }
    return {shape, context};
  }

  void run(Job& job) const {
    using Drawn = std::pair<std::uint64_t, std::string>;
    Terms usual = job.terms({.tokens = tokens.value_or(Tokens::punctuation)});
    Terms of_gigaword = job.terms({.tokens = tokens.value_or(Tokens::whitespace)});
    const auto find = [&](const TextRecord& record, auto& emit) {
      require_utf8(record.text);
      if (record.text.find(word) == npos) return;
      for_each_window(record.format == TextFormat::Kind::gigaword ? of_gigaword : usual,
                      record.text, window, [&](const Window& at) {
                        if (at.word() != word) return;
                        const auto [shape, context] = shape_and_context(at);
                        emit(shape, Drawn(hash_bytes(context), context));
                      });
    };
    const auto sample = [&](const std::string& shape, auto& contexts, auto& emit) {
      std::string last;
      for (std::uint64_t kept = 0; const Drawn& drawn : contexts) {
        if (std::exchange(last, drawn.second) == drawn.second) continue;
        if (kept++ == most) break;
        emit(std::pair(shape, last));
      }
    };
    const auto found = job.records(format)
                           .group<std::string, Drawn>(find, {.sort_values = true})
                           .reduce<std::pair<std::string, std::string>>(sample);
    if (found.size() == 0)
      job.note("no token is " + excerpt(word) + "; --tokens says how text is split");
    found.sort_by_key().write(job.output());
  }
};

}  // namespace

Command jobs::contexts() { return command<Contexts>(); }
