#include "rankfold/streaming/config/job_paths.h"

#include "rankfold/store/file_store.h"
#include "rankfold/store/s3/place.h"

namespace rankfold::detail::streaming {
namespace {

// Globs in HDFS are expanded here, so that no match can lead out of it.
std::vector<std::string> local_inputs(const Arguments& arguments) {
  std::vector<std::string> paths;
  for (const std::string& given : arguments.inputs) {
    if (given == "-" || s3::has_scheme(given) ||
        hdfs::locate(given, arguments.usual_side).side == hdfs::Side::local) {
      paths.push_back(given);
      continue;
    }
    const std::size_t before = paths.size();
    for (const hdfs::Path& match : hdfs::expand(given, arguments.usual_side)) {
      const bool is_passed_over = is_glob(given) && is_hidden(match.local.filename().string());
      if (!is_passed_over && std::filesystem::exists(match.local)) paths.push_back(match.local);
    }
    if (paths.size() == before) {
      throw Error("the input path does not exist: " +
                  hdfs::uri_of(hdfs::locate(given, arguments.usual_side).local));
    }
  }
  return paths;
}

bool uses_hdfs(const Arguments& arguments) {
  return arguments.usual_side == hdfs::Side::hdfs || hdfs::has_hdfs_scheme(arguments.output) ||
         std::ranges::any_of(arguments.inputs, hdfs::has_hdfs_scheme);
}

}  // namespace

Input& open_job_input(JobState& job, const Spec& spec) {
  InputOptions options = job.input_options();
  options.split_policy = [&spec](std::uint64_t bytes) { return spec.split_policy(bytes); };
  options.listing.enters_subdirectories = spec.enters_subdirectories;
  options.may_have_no_file = true;  // as in Hadoop
  if (uses_hdfs(spec.arguments)) options.listing.check_entry = hdfs::check_if_in_hdfs;
  const bool lists = job.engine().comm.is_root();
  return job.open_input(lists ? local_inputs(spec.arguments) : std::vector<std::string>(),
                        std::move(options));
}

std::string uri_in_job(const Spec& spec, const std::filesystem::path& local) {
  if (s3::has_scheme(local.string())) return local;
  return uses_hdfs(spec.arguments)
             ? hdfs::uri_of(local)
             : "file:" + std::filesystem::absolute(local).lexically_normal().string();
}

}  // namespace rankfold::detail::streaming
