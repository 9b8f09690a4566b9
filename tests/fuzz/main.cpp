#include <cstdlib>

#include "fuzz/targets.h"

extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  static const auto target = fuzz::targets.at(std::getenv("RANKFOLD_FUZZ_TARGET"));
  target(fuzz::Case({data, size}));
  return 0;
}
