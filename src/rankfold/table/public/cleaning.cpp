#include "rankfold/table/public/cleaning.h"

#include "rankfold/expression/parser.h"

namespace rankfold {

void Deduplication::declare(Options& options) {
  options.add("--near T", near, std::pair(0.1, 1.0),
              "Duplicates share this much of their n-grams, such as 0.8");
  options.add("--ngrams N", ngrams, std::pair<std::size_t, std::size_t>(1, 100),
              "The words in each of those (5)");
  options.add("--clusters FILE", clusters, "List each duplicate's id, with the kept one's");
}

void DedupChoice::declare(Options& options) {
  options.choice("--dedup", kind, {{"exact", Kind::exact}, {"near", Kind::near}},
                 "Keep the first of equal documents, or of those that are --near (0.8)");
  details.declare(options);
}

std::optional<Deduplication> DedupChoice::chosen() const {
  if (kind == Kind::exact && details.near) throw UsageError("--near needs --dedup near");
  Deduplication all = details;
  if (kind == Kind::near) all.near = details.near.value_or(0.8);
  if (kind != Kind::none || all.near) return all;
  if (all.ngrams || !all.clusters.empty()) throw UsageError("--ngrams and --clusters need --dedup");
  return std::nullopt;
}

void Cleaning::declare(Options& options) {
  options.add_parsed("--where CONDITION",
                     "Keep the records that meet it, as in \"language = 'eng'\"",
                     [this](const std::string& text) { detail::parse_condition(where = text); });
  options.add("--rules SET,...", rules,
              "Among gopher, repetition, c4 and fineweb, or none. Default: FineWeb's recipe");
  const auto add_thresholds = [this](const std::string& list) {
    for (std::string_view item : split(list, ",")) {
      const std::string_view name = trim(take_until(item, "="));
      const auto value = parse_exactly<double>(trim(item));
      if (!value) throw UsageError(excerpt(list) + " is not a rule, = and a number");
      thresholds.emplace_back(ascii_lower(name), *value);
    }
  };
  options
      .add_parsed("--set RULE=VALUE", "Move a threshold, as in gopher_short_doc=20", add_thresholds)
      .repeats = true;
  options.add("--repeated-lines N", repeated_lines,
              "Remove each line that N or more documents have");
  options
      .add_parsed("--against FILE", "Drop documents that share a passage with this test set",
                  [this](const std::string& path) { against.push_back(path); })
      .repeats = true;
  options.add("--against-ngrams N", against_ngrams, "The words in such a passage");
  dedup.declare(options);
  options.flag("--shuffle", shuffle, "Write them in a random order");
  options.add("--seed S", seed, "Of that order (0)");
  options.add("--removed FILE", removed, "List each dropped document's id, with the reason");
}

}  // namespace rankfold
