// Counts the terms in each author's titles.

#include <rankfold/rankfold.h>

#include "jobs.h"

using namespace rankfold;

namespace {

using AuthorTerm = std::pair<std::string, std::string>;

struct Authors {
  static constexpr About about{"authors", "Count the terms in each author's titles (dblp)",
                               "dblp/ --author 'Ada Lovelace' --top 10"};
  std::optional<std::string> author;
  std::optional<std::uint64_t> top;
  TextFormat format{.kind = TextFormat::Kind::dblp};
  Analysis analysis{
      .tokens = Tokens::alphanumeric, .lowercase = true, .min_length = 2, .stopwords = "english"};

  void declare(Options& options) {
    options.add("--author NAME", author, "Only this author");
    options.add("--top N", top, "Only each author's N most frequent terms");
    options.choice("--format", format.kind, {{"dblp", TextFormat::Kind::dblp}},
                   "Lines of id:::authors:::title");
    declare_options(options, analysis);
  }

  void run(Job& job) const {
    Terms terms = job.terms(analysis);
    NearNames near(author.value_or(""));
    bool known = !author;
    const auto count_terms = [&](const TextRecord& record, auto& emit) {
      for (const std::string_view name : record.authors) {
        known |= name == author;
        if (!known) near.offer(name);
        if (!author || name == author)
          terms.for_each(record.text,
                         [&](std::string_view term) { emit(std::pair(name, term), 1); });
      }
    };
    const auto counts =
        job.records(format).map_reduce<AuthorTerm, std::uint64_t>(count_terms, std::plus{});
    if (!job.comm().any(known)) {
      for (const auto& of_rank : job.comm().all_gather(near.nearest())) {
        for (const auto& entry : of_rank) near.offer(entry.second);
      }
      throw Error("no author is named " + excerpt(*author) + "; the nearest are " + near.list());
    }

    using Ranked = std::pair<Descending<std::uint64_t>, std::string>;
    const auto by_author = [](const AuthorTerm& key, std::uint64_t count, auto& emit) {
      emit(key.first, Ranked({count}, key.second));
    };
    const auto take_top = [&](const std::string& name, auto& ranked, auto& emit) {
      for (std::uint64_t taken = 0; const auto& [count, term] : ranked) {
        if (taken++ == top) break;
        emit(AuthorTerm(name, term), count.value);
      }
    };
    counts.group<std::string, Ranked>(by_author, {.sort_values = true})
        .reduce<AuthorTerm, std::uint64_t>(take_top)
        .write(job.output());
  }
};

}  // namespace

Command jobs::authors() { return command<Authors>(); }
