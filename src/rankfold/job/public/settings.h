#pragma once

#include <map>
#include <string>
#include <vector>

#include "rankfold/base/public/sizes.h"
#include "rankfold/checkpoint/public/checkpointing.h"
#include "rankfold/output/public/output_options.h"

namespace rankfold {

// What all jobs can be told.
struct Settings {
  std::string name = "job";
  std::vector<std::string> inputs = {};
  OutputOptions output = {};
  std::size_t memory = 0;  // for each rank; 0 takes a safe share of what there is
  std::string scratch = {};
  bool skip_bad = false;
  std::string encoding = {};
  std::string report = {};
  bool quiet = false;
  std::string timeline = {};
  std::vector<std::string> command_line = {};  // for the report
  Checkpointing checkpointing = {};
  // What a result depends on beside the job's name and inputs. A checkpoint with others is refused.
  std::map<std::string, std::string> parameters = {};

  // These change no result. Tiny values put every boundary to the test.
  std::size_t shard_bytes = 0;
  std::size_t buffer_bytes = 64 * kib;
  std::size_t round_bytes = 0;
  std::size_t grid_width = 0;  // forces exchanges in two steps, as if a node had so many ranks
};

}  // namespace rankfold
