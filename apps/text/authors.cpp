// Counts the terms in each author's titles.

#include <set>

#include "jobs.h"

namespace jobs {

// Keeps the few names that are most like a wanted one, to suggest them.
class NearNames {
 public:
  NearNames(Job& job, std::string_view wanted)
      : wanted_(fold_case(wanted)), nearest_(job.engine(), {}, [](Ranked a, Ranked b) {
          a.merge(b);
          keep_few(a);
          return a;
        }) {}

  void offer(std::string_view name) {
    const std::string folded = fold_case(name.substr(0, 200));
    const std::size_t distance = edit_distance(wanted_, folded);
    const bool contains_it = folded.find(wanted_) != std::string::npos;
    nearest_->emplace(contains_it ? std::min<std::size_t>(distance, 1) : distance, name);
    keep_few(*nearest_);
  }

  // Collective. The nearest of all ranks.
  std::string list() const {
    std::string names;
    for (const auto& entry : nearest_.total())
      names += (names.empty() ? "" : ", ") + excerpt(entry.second);
    return names.empty() ? "none" : names;
  }

 private:
  using Ranked = std::set<std::pair<std::size_t, std::string>>;

  static void keep_few(Ranked& names) {
    while (names.size() > 5) names.erase(std::prev(names.end()));
  }

  std::string wanted_;
  Accumulator<Ranked> nearest_;
};

using AuthorTerm = std::pair<std::string, std::string>;
using TermCounts = Dataset<AuthorTerm, std::uint64_t>;

// Each author's terms, most frequent first.
TermCounts top_terms(const TermCounts& counts, std::optional<std::uint64_t> top) {
  using Ranked = std::pair<Descending<std::uint64_t>, std::string>;
  const auto by_author = [](const AuthorTerm& key, std::uint64_t count, auto& emit) {
    emit(key.first, Ranked({count}, key.second));
  };
  const auto take_top = [&](const std::string& name, auto& ranked, auto& emit) {
    for (std::uint64_t taken = 0; const auto& [count, term] : ranked) {
      if (taken == top) break;
      emit(AuthorTerm(name, term), count.value);
      ++taken;
    }
  };
  return counts.group<std::string, Ranked>(by_author, {.sort_values = true})
      .reduce<AuthorTerm, std::uint64_t>(take_top);
}

}  // namespace jobs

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
