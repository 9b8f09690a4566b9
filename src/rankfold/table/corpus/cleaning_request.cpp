#include "rankfold/table/corpus/cleaning_request.h"

#include "rankfold/job/public/job.h"
#include "rankfold/table/corpus/test_set.h"

namespace rankfold::detail {

CleaningRequest::CleaningRequest(Job& job, std::optional<Deduplication> chosen,
                                 DocumentFields of_documents)
    : engine(job.engine()),
      text{of_documents.text.empty() ? "text" : of_documents.text, Field::Use::text,
           "--text-field"},
      dedup(std::move(chosen)) {
  if (!of_documents.id.empty())
    id = Field{std::move(of_documents.id), Field::Use::text, "--id-field"};
  if (!dedup) return;
  if (dedup->ngrams && !dedup->near) throw UsageError("--ngrams needs --near");
  if (dedup->near && !(*dedup->near >= 0.1 && *dedup->near <= 1))
    throw UsageError("--near must be from 0.1 to 1");
  if (!dedup->clusters.empty()) clusters.output = &job.add_output(dedup->clusters);
}

CleaningRequest::CleaningRequest(Job& job, const Deduplication& deduplication,
                                 DocumentFields of_documents)
    : CleaningRequest(job, std::optional(deduplication), std::move(of_documents)) {}

CleaningRequest::CleaningRequest(Job& job, const Cleaning& cleaning, DocumentFields of_documents)
    : CleaningRequest(job, cleaning.dedup.chosen(), std::move(of_documents)) {
  only_dedups = false;
  if (!cleaning.where.empty()) where = parse_condition(cleaning.where);

  rule_sets = cleaning.rules;
  least_share_kept = 0.05;
  for (const auto& [name, value] : cleaning.thresholds)
    name == "min_kept" ? void(least_share_kept = value)
                       : void(thresholds.emplace_back(name, value));
  if (!(least_share_kept >= 0 && least_share_kept <= 1))
    throw UsageError("min_kept is a share, from 0 to 1");
  if (!rules().has_any()) least_share_kept = 0;

  repeated_lines = cleaning.repeated_lines;
  if (repeated_lines && *repeated_lines < 2)
    throw UsageError("--repeated-lines must be at least 2, or it would remove every line");
  if (cleaning.seed && !cleaning.shuffle) throw UsageError("--seed needs --shuffle");
  if (cleaning.shuffle) shuffle_seed = cleaning.seed.value_or(0);
  if (!cleaning.removed.empty()) removed.output = &job.add_output(cleaning.removed);

  words_in_test_ngram = cleaning.against_ngrams;
  if (words_in_test_ngram < 1 || words_in_test_ngram > 100)
    throw UsageError("--against-ngrams must be from 1 to 100");
  if (!cleaning.against.empty())
    test_ngrams = read_test_ngrams(job, cleaning.against, words_in_test_ngram);
}

}  // namespace rankfold::detail
