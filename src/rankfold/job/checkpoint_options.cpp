#include "rankfold/job/checkpoint_options.h"

#include <fmt/format.h>

#include "rankfold/base/public/hash.h"
#include "rankfold/encoding/value_codec.h"
#include "rankfold/job/request.h"
#include "rankfold/store/file_store.h"

namespace rankfold::detail {

void declare_checkpointing(Options& options, Checkpointing& checkpointing,
                           const std::string& units) {
  options.checkpointing = &checkpointing;
  options
      .add("--checkpoint DIR", checkpointing.directory, "Save the run here, and resume from here")
      .may_differ_on_resume();
  options
      .add("--checkpoint-every N", checkpointing.every,
           std::pair<std::uint64_t, std::uint64_t>(1, UINT32_MAX),
           units + " between checkpoints. Default: by time")
      .may_differ_on_resume();
}

Checkpointing checked(Checkpointing checkpointing) {
  if (!store_of(checkpointing.directory).is_local()) {
    throw UsageError("--checkpoint " + checkpointing.directory +
                     ": checkpoints stay on a file system that all ranks see, and cannot go to S3");
  }
  checkpointing.directory = local_path(checkpointing.directory);
  if (checkpointing.every && checkpointing.directory.empty())
    throw UsageError("--checkpoint-every needs --checkpoint");
  return checkpointing;
}

RunIdentity identity_of(const Settings& settings) {
  std::map<std::string, std::string> parameters = settings.parameters;
  if (settings.skip_bad) parameters["--skip-bad"] = "";
  if (!settings.encoding.empty()) parameters["--encoding"] = ascii_lower(settings.encoding);
  RunIdentity run;
  run.fields = values_of_shared_options(settings);
  const std::string& format = run.fields.at("--output-format");
  parameters["the output's format"] = format.empty() ? "tsv" : format;
  // Checkpoints hold this text, so it must not change.
  run.key =
      fmt::format("{:.200} stages={:016x}", settings.name, hash_bytes(encode_value(parameters)));
  run.describe("the job", settings.name);
  for (const auto& [name, value] : parameters) run.describe(name, excerpt(value));
  return run;
}

}  // namespace rankfold::detail
