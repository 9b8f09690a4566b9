#pragma once

#include <memory>
#include <string>
#include <vector>

#include "rankfold/compress/codec.h"
#include "rankfold/engine/engine.h"
#include "rankfold/output/aligned_table.h"
#include "rankfold/output/public/output_options.h"
#include "rankfold/store/store.h"

namespace rankfold::detail {

// A result that appears whole or not at all: a staged output in a store, until publish(). Only a
// stream, such as standard output, is written at once.
class Output : Immovable {
 public:
  enum class Kind { stream, file, directory };

  // Collective. Checks now what would otherwise fail after the work.
  Output(Engine& engine, const OutputOptions& options,
         bool (*is_earlier_one)(const std::string& path) = nullptr);
  // A file in a directory output, which is published with it.
  Output(Output& directory, const std::string& name);

  Kind kind() const { return kind_; }
  Codec codec() const { return codec_; }
  const std::string& name() const { return name_; }  // for messages
  std::string place() const { return owned_staged_ ? owned_staged_->place() : ""; }
  bool replaces_something() const { return owned_staged_ && owned_staged_->replaces_something(); }

  // For rows that the job does not format itself. Throws a UsageError if the name promises
  // something else.
  RowFormat row_format(RowFormat usual) const;
  std::optional<RowFormat> asked_format() const;  // by its name or --output-format
  void check_takes_any_bytes() const;
  const OutputOptions& options() const { return options_; }
  bool is_raw() const { return options_.raw; }
  const std::vector<std::string>& columns() const { return options_.columns; }
  std::optional<std::vector<std::string>>
      last_header;  // of CSV, which the next write need not repeat

  bool is_added = false;            // beside the job's own, so its lines are counted apart
  bool reader_can_restart = false;  // of batches: it drops its rows when their types come again
  std::uint64_t& lines_written() const;

  // What has been written so far, the same on all ranks. The next write follows it.
  struct WrittenSize {
    std::uint64_t bytes = 0;  // of a file
    std::uint64_t parts = 0;  // of a directory
    bool is_final = false;    // nothing can follow, as in HDF5
  };
  const std::optional<WrittenSize>& written() const { return written_; }
  void set_written(WrittenSize extent);

  // For a file or a directory. start() is collective, and comes first.
  void start();
  std::string name_of_part(std::uint64_t number, const std::string& extension = "") const;
  std::unique_ptr<RangeWriter> open(std::uint64_t part, const std::string& folder = "",
                                    const std::string& extension = "");
  bool is_local() const { return store_of(name_).is_local(); }
  std::unique_ptr<RangeWriter> open_member(const std::string& name) { return staged_->open(name); }
  std::optional<std::string> local_path() const { return staged_->local_path(member_); }

  // For a stream, on rank 0. Once the reader of standard output has gone, as after `| head`, bytes
  // are dropped.
  void write_stream(std::string_view bytes);
  bool reader_has_gone() const { return reader_has_gone_; }
  // If it is a terminal, the next write, which is TSV, is shown as an aligned table.
  void align_on_terminal();
  void end_stream();  // between its last bytes and any message

  // Collective. After the last write and before publish(), for a store that is far away.
  void send();
  // Collective. Gives all of them their names, or none.
  static void publish(const std::vector<Output*>& outputs);

 private:
  std::unique_ptr<Commit> commit();  // collective; null but on rank 0

  Engine& engine_;
  OutputOptions options_;
  std::string name_;
  Codec codec_;
  Kind kind_ = Kind::stream;
  std::unique_ptr<StagedOutput> owned_staged_;
  StagedOutput* staged_ = nullptr;
  Output* directory_ = nullptr;
  std::string member_;
  std::optional<WrittenSize> written_;
  bool is_standard_output_ = false;
  File stream_;
  std::optional<AlignedTable> aligned_;
  bool reader_has_gone_ = false;
  bool ends_line_ = true;  // of standard output, so far
};

}  // namespace rankfold::detail
