#pragma once

#include <map>
#include <string>
#include <vector>

#include "rankfold/cli/public/options.h"
#include "rankfold/hdfs/paths.h"
#include "rankfold/streaming/config/properties.h"

namespace rankfold::detail::streaming {

// A file or an archive that each task finds in its working directory.
struct Shipped {
  std::string path;
  std::string link_name;
  bool is_archive;
};

// Hadoop Streaming's command line.
struct Arguments {
  std::vector<std::string> inputs;
  std::string output;
  std::string mapper;
  std::string combiner;
  std::string reducer;
  std::string input_format;
  std::string output_format;
  std::string partitioner;
  std::vector<Shipped> shipped;
  std::map<std::string, std::string> command_environment;
  bool lazy_output = false;
  Properties properties;
  bool as_hadoop = false;  // it stands in for `hadoop jar`, with its paths and its log
  hdfs::Side usual_side = hdfs::Side::local;  // of -input and -output

  // Returns the words that belong to Rankfold's `shared` options. Throws a UsageError.
  std::vector<std::string> take(const std::vector<std::string>& words,
                                const std::vector<Option>& shared);
};

// As Hadoop does it, without a shell: spaces separate, and a quote groups and also ends an
// argument.
std::vector<std::string> split_command(std::string_view command);

// The name that a store knows: an S3 path as it is, and any other on this machine.
std::filesystem::path stored_name(const std::string& given, hdfs::Side usual);

}  // namespace rankfold::detail::streaming
