// Samples the contexts of a word, such as an ambiguous abbreviation, by their typographic shape.

#include "jobs.h"

namespace jobs {

using Drawn = std::pair<std::uint64_t, std::string>;  // a context after its hash

// A window's typographic shape, and its text.
std::pair<std::string, Drawn> draw(const Window& at, std::size_t reach) {
  std::string shape;
  std::string context;
  for (std::size_t i = 0; i <= 2 * reach; ++i) {
    if (i > 0) context += ' ';
    context += at[i].empty() ? "---" : at[i];
    if (i == reach) {
      shape += '_';
    } else {
      shape += at[i].empty() ? '-' : shape_of(at[i]);
    }
  }
  return {shape, {hash_bytes(context), context}};
}

// A reducer. A shape's contexts arrive sorted by hash, so its first few different ones are a fair
// sample.
auto sample_of(std::uint64_t most) {
  return [most](const std::string& shape, auto& contexts, auto& emit) {
    std::string last;
    std::uint64_t kept = 0;
    for (const auto& [hash, context] : contexts) {
      if (kept == most) break;
      if (context == last) continue;
      emit(std::pair(shape, context));
      last = context;
      ++kept;
    }
  };
}

}  // namespace jobs

using namespace jobs;

namespace {

struct Contexts {
  static constexpr About about{"contexts", "Sample a word's contexts by their shape",
                               "gigaword/ --word Dr --max-per-shape 20", "shape,context"};
  std::string word;
  std::optional<Tokens> tokens;
  std::size_t window = 4;
  std::uint64_t most = 100;
  TextFormat format;

  void declare(Options& options) {
    options.resumable = true;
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

  void run(Job& job) const {
    Terms usual = job.terms({.tokens = tokens.value_or(Tokens::punctuation)});
    Terms of_gigaword = job.terms({.tokens = tokens.value_or(Tokens::whitespace)});
    const auto find = [&](const TextRecord& record, auto& emit) {
      require_utf8(record.text);
      if (record.text.find(word) == npos) return;
      Terms& terms = record.format == TextFormat::Kind::gigaword ? of_gigaword : usual;
      for_each_window(terms, record.text, window, [&](const Window& at) {
        if (at.word() == word) std::apply(emit, draw(at, window));
      });
    };
    const auto found = job.records(format)
                           .group<std::string, Drawn>(find, {.sort_values = true})
                           .reduce<std::pair<std::string, std::string>>(sample_of(most));
    if (found.size() == 0)
      job.note("no token is " + excerpt(word) + "; --tokens says how text is split");
    found.sort_by_key().write(job.output());
  }
};

}  // namespace

Command jobs::contexts() { return command<Contexts>(); }
