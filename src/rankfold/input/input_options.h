#pragma once

#include <functional>

#include "rankfold/base/public/sizes.h"
#include "rankfold/compress/layers.h"
#include "rankfold/input/input_plan.h"
#include "rankfold/input/pipe.h"
#include "rankfold/memory/pool.h"

namespace rankfold::detail {

struct InputOptions {
  DecompressOptions decompression;
  bool skip_bad = false;
  bool is_auxiliary = false;  // such as stop words, which do not count as read
  bool may_have_no_file = false;
  std::size_t record_limit = 64 * mib;
  Pool* pool = nullptr;
  std::size_t read_ahead = 0;  // leased from it for objects, beyond the least that a reader takes
  std::function<SplitPolicy(std::uint64_t input_bytes)> split_policy;
  std::vector<std::string> outputs;  // existing ones, which must not be inputs
  ListOptions listing;
  std::shared_ptr<Pipes> pipes = std::make_shared<Pipes>();
};

}  // namespace rankfold::detail
