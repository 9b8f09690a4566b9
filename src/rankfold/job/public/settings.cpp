#include "rankfold/job/public/settings.h"

#include "rankfold/compress/transcode.h"

namespace rankfold {
namespace {

std::size_t size_from(const std::string& text) {
  const auto bytes = parse_size(text);
  if (!bytes || *bytes == 0) throw UsageError(excerpt(text) + " is not a size such as 256M or 4G");
  return *bytes;
}

}  // namespace

void Settings::declare(Options& options) {
  options.add("-o,--output PATH", output.path,
              "A file (.gz or .zst compresses it), or with a final / a directory of parts. "
              "Default: standard output");
  options.choice("--compress", output.codec, {{"gzip", Codec::gzip}, {"zstd", Codec::zstd}},
                 "Compress the parts of a directory");
  options.flag("--overwrite", output.overwrite,
               "Replace an existing output, once the new one is whole");
  options.add_parsed("--memory SIZE",
                     "Budget for each rank, such as 256M or 4G. Default: a safe share",
                     [this](const std::string& text) { memory = size_from(text); });
  options.add("--scratch DIR", scratch,
              "Where data past the budget goes. Default: a temporary directory on disk");
  options.flag("--skip-bad", skip_bad, "Count and skip malformed records instead of stopping");
  options.add_parsed("--encoding NAME", "The inputs' encoding, such as latin1 (UTF-8)",
                     [this](const std::string& text) {
                       check_encoding(text);
                       encoding = text;
                     });
  options.add("--report FILE", report, "Write the run's figures as JSON");
  options.flag("-q,--quiet", quiet, "No progress and no summary");
}

void Settings::declare_tuning(Options& options) {
  for (const auto& [flag, target] : {std::pair{"--shard-bytes SIZE", &shard_bytes},
                                     {"--buffer-bytes SIZE", &buffer_bytes},
                                     {"--round-bytes SIZE", &round_bytes}}) {
    options.add_parsed(flag, "", [target = target](const std::string& text) {
      *target = std::min(size_from(text), 256 * mib);
    });
  }
}

}  // namespace rankfold
