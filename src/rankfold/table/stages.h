#pragma once

#include "rankfold/checkpoint/stage_run.h"
#include "rankfold/encoding/key_codec.h"
#include "rankfold/table/placed.h"
#include "rankfold/table/plan.h"

namespace rankfold::detail {

// Collective. A stage whose result is what `add` gives it for each row, in order. At a break, and
// at the end, `flush` gives it whatever is held elsewhere.
using AddRow = FunctionRef<void(const Row&, RowSpeller&, LocalPairs&, Placed&)>;
std::shared_ptr<Pairs> collect_rows(
    Engine& engine, const RowPass& pass, AddRow add,
    const std::function<void(LocalPairs&)>& flush = [](LocalPairs&) {},
    Loading loading = Loading::evenly);
// The same for lines, which are the values.
std::shared_ptr<Pairs> collect_lines(Engine& engine, const LinePass& pass);

LinePass lines_of(RowPass pass);  // its first projection
LinePass lines_of(std::shared_ptr<Pairs> pairs);

// The first `limit` values, in the order of their keys. It can run once, and uses the pairs up.
LinePass lines_in_order(std::shared_ptr<Pairs> pairs, std::uint64_t limit = UINT64_MAX);
// Collective.
void visit_in_order(LocalPairs& records, std::uint64_t limit, Listener& listener,
                    FunctionRef<void(const EncodedPair&)> visit);

// A row's place in the input, in a fixed number of bytes that compare as places do.
inline constexpr std::size_t row_place_bytes = 10;
inline void append_place(Bytes& out, Placed& placed) {
  append_big_endian(out, placed.segment, 4);
  append_big_endian(out, placed.next++, 6);
}

// Equal only if these fields' texts all are. It may lie in `buffer`.
[[gnu::always_inline]] inline std::string_view key_of_fields(const Row& row, std::size_t count,
                                                             Bytes& buffer) {
  if (count == 1) return row.text(0);
  buffer.clear();
  for (std::size_t i = 0; i < count; ++i) {
    const std::string_view cell = row.text(i);
    if (i + 1 < count) buffer.append_varint(cell.size());
    buffer.append(cell);
  }
  return buffer.view();
}

}  // namespace rankfold::detail
