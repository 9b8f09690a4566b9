#include "rankfold/input/pass.h"

#include "rankfold/comm/agreement.h"

namespace rankfold::detail {

void Pass::start_task(const Task& task) {
  task_ = task;
  comm.agreement().now_reading(task.segment);
}

void Pass::start_segment(std::uint32_t number) {
  segment_ = number;
  comm.agreement().now_reading(number);
  observer.start_segment(number);
}

void Pass::read(ShardReader& shard_reader, const ShardInfo& info, VisitShard visit) {
  visit(shard_reader, info);
  totals.records += shard_reader.records;
  totals.decompressed_bytes += shard_reader.is_decompressed() || shard_reader.is_stopped()
                                   ? shard_reader.offset() + shard_reader.view().size() -
                                         (shard_reader.is_first() ? 0 : shard_reader.begin())
                                   : info.shard.end - info.shard.begin;
  if (!shard_reader.format.empty() && !shard_reader.is_empty())
    report_.used_format(shard_reader.format);
}

void Pass::count_totals() {
  if (!is_first_ || options.is_auxiliary) return;
  report_.counter("records_read") += totals.records;
  report_.counter("bytes_read") += totals.bytes;
  report_.counter("bytes_unpacked") += totals.decompressed_bytes;
  totals = {};
}

void Pass::advanced(std::size_t bytes) {
  unreported_ += bytes;
  if (bytes > 0 && unreported_ < std::min(options.decompression.buffer_bytes, 16 * kib)) return;
  comm.poll();
  observer.consumed(unreported_);
  unreported_ = 0;
}

// For the progress bar. It assumes that the other ranks are as far through their own tasks.
void Pass::reached(std::uint64_t bytes_of_task) {
  const std::uint64_t abreast = task_.is_pipe ? 1 : comm.ranks() / task_.readers;
  const std::uint64_t wave = std::min(abreast * task_.bytes, input_bytes_ - task_.bytes_before);
  const double part = static_cast<double>(bytes_of_task) /
                      static_cast<double>(std::max<std::uint64_t>(1, task_.bytes));
  done_ = std::max(
      done_, task_.bytes_before +
                 (task_.is_pipe ? bytes_of_task
                                : static_cast<std::uint64_t>(part * static_cast<double>(wave))));
  report_.progress().set_bytes(done_, task_.is_pipe ? 0 : input_bytes_);
}

void Pass::reject(FunctionRef<std::string()> describe) {
  if (!options.skip_bad) throw Error(describe() + " (--skip-bad skips such records)");
  if (is_first_) report_.skipped(segment_, describe);
}

}  // namespace rankfold::detail
