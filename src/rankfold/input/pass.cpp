#include "rankfold/input/pass.h"

#include "rankfold/comm/agreement.h"

namespace rankfold::detail {

void Pass::start_lot(const Lot& lot) {
  lot_ = lot;
  comm.agreement().now_reading(lot.segment);
}

void Pass::start_segment(std::uint32_t number) {
  segment_ = number;
  comm.agreement().now_reading(number);
  listener.start_segment(number);
}

void Pass::read(Piece& piece, const Told& told, VisitPiece visit) {
  visit(piece, told);
  totals.records += piece.records;
  totals.unpacked_bytes += piece.is_unpacked() ? piece.offset() + piece.view().size() -
                                                     (piece.is_first() ? 0 : piece.begin())
                                               : told.shard.end - told.shard.begin;
  if (!piece.format.empty() && !piece.is_empty()) report_.used_format(piece.format);
}

void Pass::count_totals() {
  if (!is_first_ || options.is_auxiliary) return;
  report_.counter("records_read") += totals.records;
  report_.counter("bytes_read") += totals.bytes;
  report_.counter("bytes_unpacked") += totals.unpacked_bytes;
  totals = {};
}

void Pass::advanced(std::size_t bytes) {
  unreported_ += bytes;
  if (bytes > 0 && unreported_ < std::min(options.unpack.buffer_bytes, 16 * kib)) return;
  comm.poll();
  listener.consumed(unreported_);
  unreported_ = 0;
}

// The other ranks are taken to be as far through the lots that follow.
void Pass::reached(std::uint64_t bytes_of_lot) {
  const std::uint64_t abreast = lot_.is_pipe ? 1 : comm.ranks() / lot_.team;
  const std::uint64_t wave = std::min(abreast * lot_.bytes, input_bytes_ - lot_.bytes_before);
  const double part = static_cast<double>(bytes_of_lot) /
                      static_cast<double>(std::max<std::uint64_t>(1, lot_.bytes));
  done_ = std::max(
      done_, lot_.bytes_before +
                 (lot_.is_pipe ? bytes_of_lot
                               : static_cast<std::uint64_t>(part * static_cast<double>(wave))));
  report_.progress().set_bytes(done_, lot_.is_pipe ? 0 : input_bytes_);
}

void Pass::reject(FunctionRef<std::string()> describe) {
  if (!options.skip_bad) throw Error(describe() + " (--skip-bad skips such records)");
  if (is_first_) report_.skipped(segment_, describe);
}

}  // namespace rankfold::detail
