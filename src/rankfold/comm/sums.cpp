#include "rankfold/comm/sums.h"

#include "rankfold/comm/via_root.h"

namespace rankfold::detail {

ExactSum sum_across(Comm& comm, const ExactSum& own) {
  return fold_at_root(comm, own, [](const std::vector<ExactSum>& all) {
    ExactSum total;
    for (const ExactSum& of_rank : all) total += of_rank;
    return total;
  });
}

LongSum sum_across(Comm& comm, const LongSum& own) {
  LongSum::Words words = own.words();
  comm.sum(words);
  return LongSum::of_words(words);
}

}  // namespace rankfold::detail
