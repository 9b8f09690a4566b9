#pragma once

#include <map>

#include "rankfold/comm/public/comm.h"
#include "rankfold/input/input_options.h"
#include "rankfold/input/observer.h"
#include "rankfold/report/report.h"

namespace rankfold::detail {

// What a piece's reader is told. Without a layout, it must settle one from the piece alone.
struct Told {
  const Shard& shard;
  const Layout* layout;
  RowState state;
};
using VisitPiece = FunctionRef<void(Piece&, const Told&)>;

// One rank's pass over its part of an input: what all its pieces report to.
class Pass : Immovable {
 public:
  struct Totals {
    std::uint64_t records = 0;
    std::uint64_t bytes = 0;
    std::uint64_t unpacked_bytes = 0;
  };

  Pass(Comm& ranks, Report& report, const InputOptions& given, Listener& pacer,
       std::uint64_t input_bytes, bool is_first)
      : comm(ranks),
        options(given),
        listener(pacer),
        report_(report),
        input_bytes_(input_bytes),
        is_first_(is_first) {}

  void start_lot(const Lot& lot);
  void start_segment(std::uint32_t number);
  void read(Piece& piece, const Told& told, VisitPiece visit);

  void count_totals();  // moves them to the report

  void advanced(std::size_t bytes);
  void reached(std::uint64_t bytes_of_lot);  // for the progress
  void reject(FunctionRef<std::string()> describe);

  Comm& comm;
  const InputOptions& options;
  Listener& listener;
  Totals totals;

 private:
  Report& report_;
  std::uint64_t input_bytes_;
  bool is_first_;  // a later pass adds nothing to the report
  Lot lot_;
  std::uint64_t done_ = 0;
  std::uint32_t segment_ = 0;
  std::size_t unreported_ = 0;
};

}  // namespace rankfold::detail
