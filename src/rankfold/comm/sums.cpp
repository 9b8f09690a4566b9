#include "rankfold/comm/sums.h"

namespace rankfold::detail {

ExactSum sum_across(Comm& comm, const ExactSum& own) {
  ExactSum total;
  for (const ExactSum& of_rank : comm.all_gather(own)) total += of_rank;
  return total;
}

LongSum sum_across(Comm& comm, const LongSum& own) {
  LongSum::Words words = own.words();
  comm.sum(words);
  return LongSum::of_words(words);
}

}  // namespace rankfold::detail
