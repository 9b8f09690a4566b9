// Counts the terms in each author's titles.

#include "text/authors/near_names.h"
#include "text/authors/top_terms.h"

using namespace jobs;

namespace {

struct Authors {
  static constexpr About about{"authors", "Count the terms in each author's titles (dblp)",
                               "dblp/ --author 'Ada Lovelace' --top 10", "author,term,count"};
  std::optional<std::string> author;
  std::optional<std::uint64_t> top;
  TextFormat format{.kind = TextFormat::Kind::dblp};
  Analysis analysis{
      .tokens = Tokens::alphanumeric, .lowercase = true, .min_length = 2, .stopwords = "english"};

  void declare(Options& options) {
    options.resumable = true;
    options.add("--author NAME", author, "Only this author");
    options.add("--top N", top, "Only each author's N most frequent terms");
    options.choice("--format", format.kind, {{"dblp", TextFormat::Kind::dblp}},
                   "Lines of id:::authors:::title");
    declare_options(options, analysis);
  }

  void run(Job& job) const {
    Terms terms = job.terms(analysis);
    NearNames near(job, author.value_or(""));
    Accumulator known(job.engine(), !author, std::logical_or{});
    const auto count_terms = [&](const TextRecord& record, auto& emit) {
      for (const std::string_view name : record.authors) {
        *known |= name == author;
        if (!*known) near.offer(name);
        if (!author || name == author)
          terms.for_each(record.text,
                         [&](std::string_view term) { emit(std::pair(name, term), 1); });
      }
    };
    const auto counts =
        job.records(format).map_reduce<AuthorTerm, std::uint64_t>(count_terms, std::plus{});
    if (!known.total())
      throw Error("no author is named " + excerpt(*author) + "; the nearest are " + near.list());
    top_terms(counts, top).write(job.output());
  }
};

}  // namespace

Command jobs::authors() { return command<Authors>(); }
