#pragma once

#include <map>

#include "rankfold/comm/public/comm.h"
#include "rankfold/input/input_options.h"
#include "rankfold/input/observer.h"
#include "rankfold/report/report.h"

namespace rankfold::detail {

// What a format gets with a shard. Without a layout, it must detect one from the shard alone.
struct ShardInfo {
  const Shard& shard;
  const Layout* layout;
  RowState state;
};
using VisitShard = FunctionRef<void(ShardReader&, const ShardInfo&)>;

// One rank's pass over its part of an input: what all its shards report to.
class Pass : Immovable {
 public:
  struct PassTotals {
    std::uint64_t records = 0;
    std::uint64_t bytes = 0;
    std::uint64_t decompressed_bytes = 0;
  };

  Pass(Comm& ranks, Report& report, const InputOptions& given, Observer& of_pass,
       std::uint64_t input_bytes, bool is_first)
      : comm(ranks),
        options(given),
        observer(of_pass),
        report_(report),
        input_bytes_(input_bytes),
        is_first_(is_first) {}

  void start_task(const Task& task);
  void start_segment(std::uint32_t number);
  void read(ShardReader& shard_reader, const ShardInfo& info, VisitShard visit);

  void count_totals();  // moves them to the report

  void advanced(std::size_t bytes);
  void reached(std::uint64_t bytes_of_task);  // for the progress
  void reject(FunctionRef<std::string()> describe);

  Comm& comm;
  const InputOptions& options;
  Observer& observer;
  PassTotals totals;

 private:
  Report& report_;
  std::uint64_t input_bytes_;
  bool is_first_;  // a later pass adds nothing to the report
  Task task_;
  std::uint64_t done_ = 0;
  std::uint32_t segment_ = 0;
  std::size_t unreported_ = 0;
};

}  // namespace rankfold::detail
