#pragma once

#include <memory>
#include <string>
#include <vector>

#include "rankfold/dataset/public/hdf5_arrays.h"
#include "rankfold/dataset/public/source.h"
#include "rankfold/dataset/public/terms.h"
#include "rankfold/formats/public/record_format.h"
#include "rankfold/formats/public/row.h"
#include "rankfold/job/public/format_options.h"
#include "rankfold/job/public/settings.h"

namespace rankfold {

namespace detail {
class Input;
class JobState;
}  // namespace detail

// Handles, which a job only passes on.
using detail::Engine;
using detail::Input;

class Table;
struct SqlOptions;

// One run of a job. The same code runs on every rank, and every rank must call the collective
// functions, here and on sources and datasets, in the same order.
class Job : Immovable {
 public:
  explicit Job(detail::JobState& state) : state_(state) {}
  detail::JobState& state() const { return state_; }

  const Settings& settings() const;
  Comm& comm() const { return engine().comm; }
  Engine& engine() const;

  // Collective. The command line's inputs, or others.
  Input& input();
  Input& input(const std::vector<std::string>& paths);

  // Sources, all collective. Those without an Input read the command line's.

  // Blocks of text that are cut at white space.
  Source<std::string_view> text(const TextFormat& format = {});
  // Documents' ids and texts. A coarser `grain` lets plain text come in blocks instead of lines.
  Source<TextRecord> records(const TextFormat& format = {}, Grain grain = Grain::record);
  // Lines, without their ends.
  Source<std::string_view> lines() { return lines(input()); }
  Source<std::string_view> lines(Input& input);
  // The given fields of a table. Unless `keep_empty`, rows with an empty one are counted and
  // skipped.
  Source<Row> rows(const TableFormat& format, std::vector<Field> fields, bool keep_empty = false) {
    return rows(input(), format, std::move(fields), keep_empty);
  }
  Source<Row> rows(Input& input, const TableFormat& format, std::vector<Field> fields,
                   bool keep_empty = false);
  // One field, in any order, where a row stands for repeats() equal ones. It is far faster on
  // Parquet.
  Source<Row> values(const TableFormat& format, const Field& field);

  // Binary records. A file is taken for compressed by its name alone.
  Source<std::string_view> fixed_records(std::size_t bytes) {
    return fixed_records(input(), bytes);
  }
  Source<std::string_view> fixed_records(Input& input, std::size_t bytes);
  Source<std::string_view> records_between(std::string delimiter) {
    return records_between(input(), std::move(delimiter));
  }
  Source<std::string_view> records_between(Input& input, std::string delimiter);
  // Records in a format of the job's own.
  Source<std::string_view> records_of(RecordFormat format) {
    return records_of(input(), std::move(format));
  }
  Source<std::string_view> records_of(Input& input, RecordFormat format);

  // The rows of an array in an HDF5 file.
  template <class T>
  Source<ArrayRow<T>> array_rows(const ArraySlice& slice) {
    return array_rows<T>(input(), slice);
  }
  template <class T>
  Source<ArrayRow<T>> array_rows(Input& input, const ArraySlice& slice) {
    const auto read = [this, &input, slice](detail::Observer& observer, auto visit) {
      const auto visit_rows = [&](std::uint64_t first, std::size_t rows, std::size_t columns,
                                  const void* values) {
        for (std::size_t row = 0; row < rows; ++row)
          visit({first + row, {static_cast<const T*>(values) + row * columns, columns}});
      };
      read_slice(input, slice, detail::element_of<T>(), observer, visit_rows);
    };
    return {engine(), read};
  }

  // The numbers from 0 to count - 1.
  Source<std::uint64_t> range(std::uint64_t count);
  // Each rank's own items, in order of rank. They are not copied, and must outlive the source.
  template <class Items>
  auto from_ranks(const Items& items) {
    using Item = std::iter_value_t<decltype(std::begin(items))>;
    const auto read = [this, &items](detail::Observer& observer, auto visit) {
      auto next = std::begin(items);
      in_chunks(static_cast<std::uint64_t>(std::distance(next, std::end(items))), observer,
                [&](std::uint64_t count) {
                  for (; count > 0; --count, ++next) visit(*next);
                });
    };
    return Source<Item>(engine(), read);
  }
  template <class Items>
  void from_ranks(const Items&& temporary) = delete;

  // Collective. The result of a query, in which `input` names the command line's inputs.
  Table sql(const std::string& query);
  Table sql(const std::string& query, const SqlOptions& options);

  Terms terms(const Analysis& analysis);  // collective, since it may read stop words

  // Outputs get their names when the whole job has succeeded, and each must have been written.
  Output& output();
  Output& add_output(const std::string& path);  // collective
  // A file in output(), for a job that sets Options::output_files.
  Output& output_file(const std::string& name);

  // Collective. Appends rank 0's bytes to an output.
  void write(std::string_view text) { write(output(), text); }
  void write(Output& output, std::string_view text);
  // Collective. Makes an output an HDF5 file, with the arrays that `write_arrays` gives it.
  void write_hdf5(Output& output, const std::string& format, std::uint64_t version,
                  FunctionRef<void(Hdf5Arrays&)> write_arrays);

  // This rank's part of a count that the summary and the report show. The reference stays valid.
  std::uint64_t& counter(const std::string& name);
  std::uint64_t total(const std::string& name);                // collective
  void report(const std::string& name, std::uint64_t value);   // rank 0's, for the report alone
  void report_measure(const std::string& name, double value);  // the same for a fraction
  void note(std::string text);                                 // for the summary

 private:
  void read_slice(Input& input, const ArraySlice& slice, detail::Element element,
                  detail::Observer& observer,
                  FunctionRef<void(std::uint64_t, std::size_t, std::size_t, const void*)> visit);
  // One segment of `count` items, which `visit` is told to give a few at a time.
  void in_chunks(std::uint64_t count, detail::Observer& observer,
                 FunctionRef<void(std::uint64_t)> visit);

  detail::JobState& state_;
};

namespace detail {
void run_body(Comm& comm, const Settings& settings, FunctionRef<void(Job&)> body);
}

// Collective. Runs a job on any communicator, and returns what `body` does. If it fails on one
// rank, all throw the same Error.
template <std::invocable<Job&> Body>
auto run_job(Comm& comm, const Settings& settings, Body&& body) {
  using Result = std::remove_cvref_t<std::invoke_result_t<Body&, Job&>>;
  if constexpr (std::is_void_v<Result>) {
    detail::run_body(comm, settings, [&](Job& job) { body(job); });
  } else {
    std::optional<Result> result;
    detail::run_body(comm, settings, [&](Job& job) { result.emplace(body(job)); });
    return Result(std::move(*result));
  }
}

}  // namespace rankfold
