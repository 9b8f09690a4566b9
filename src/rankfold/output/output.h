#pragma once

#include <string>
#include <vector>

#include "rankfold/comm/public/comm.h"
#include "rankfold/compress/codec.h"

namespace rankfold {

struct OutputOptions {
  std::string path;           // empty or "-" for standard output; a final slash means a directory
  Codec codec = Codec::none;  // a file's extension also chooses one
  bool overwrite = false;
  bool create_parents = false;
  // Besides parts, the files that this job's directory may hold. Others protect it from replacing.
  std::vector<std::string> members = {};
  // Recognizes a file that may be replaced without `overwrite`.
  bool (*is_earlier_one)(const std::string& path) = nullptr;
};

// A result that appears whole or not at all: it is written under a hidden name, and publish()
// gives it its own. Unless that happens, the destructor removes it.
class Output : Immovable {
 public:
  enum class Kind { stream, file, directory };

  // Collective. Checks now what would otherwise fail after the work.
  Output(Comm& comm, OutputOptions options);
  // A file in a directory output, which is published with it.
  Output(Output& directory, const std::string& name);
  ~Output();

  Kind kind() const { return kind_; }
  Codec codec() const { return options_.codec; }
  const std::string& name() const { return name_; }  // for messages
  const std::string& path() const { return path_; }  // absolute, without links
  bool replaces_something() const { return exists_; }

  // Collective. Creates the hidden file or directory, once, and returns its path.
  const std::string& stage();
  const std::string& staged_path() const { return staged_; }
  // On rank 0. Once the reader of standard output has gone, as after `| head`, bytes are dropped.
  void write_stream(std::string_view bytes);
  bool reader_has_gone() const { return reader_has_gone_; }
  void end_stream() const;  // between its last bytes and any message
  // Collective. Makes `content`, as rank 0 gives it, the whole of a file or stream.
  void write_small(std::string_view content);
  // Collective. Gives all of them their names, or none.
  static void publish(const std::vector<Output*>& outputs);

 private:
  void inspect();
  void check_replaceable() const;

  Comm& comm_;
  OutputOptions options_;
  std::string name_;
  std::string path_;
  Kind kind_ = Kind::stream;
  bool exists_ = false;
  std::string staged_;
  File stream_;
  bool reader_has_gone_ = false;
  Output* parent_ = nullptr;
};

std::string part_name(std::uint64_t number, Codec codec);

// Drops file://, and refuses other schemes.
std::string local_path(const std::string& given);

}  // namespace rankfold
