#pragma once

#include "text/dedup/exact.h"
#include "text/dedup/near.h"

namespace jobs {

// What makes two documents duplicates.
struct Likeness {
  std::optional<double> threshold;
  std::optional<std::size_t> words_in_ngram;

  void declare(Options& options) {
    options.add("--near T", threshold, std::pair(0.1, 1.0),
                "Also those that share this much of their n-grams, such as 0.8");
    options.add("--ngrams N", words_in_ngram, std::pair<std::size_t, std::size_t>(1, 100),
                "The words in each of those (5)");
  }

  std::pair<Documents, Duplicates> find(Job& job, Corpus& corpus, bool keeps_ids) const {
    if (!threshold) {
      if (words_in_ngram) throw UsageError("--ngrams needs --near");
      const Documents documents = read_documents(job, corpus, keeps_ids, exact_print);
      return {documents, exact_duplicates(documents)};
    }
    MinHash hasher(words_in_ngram.value_or(5));
    const Bands bands = Bands::for_threshold(*threshold);
    const Documents documents = read_documents(
        job, corpus, keeps_ids,
        [&](std::string_view text, std::string& print) { bands.print(hasher.sign(text), print); });
    return {documents, near_duplicates(job, documents, *threshold)};
  }
};

}  // namespace jobs
