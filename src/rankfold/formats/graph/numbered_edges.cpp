#include "rankfold/formats/graph/numbered_edges.h"

#include "rankfold/base/public/strings.h"
#include "rankfold/base/raw_bytes.h"
#include "rankfold/formats/csv/delimited_layout.h"
#include "rankfold/formats/graph/graph_layout.h"
#include "rankfold/text/scan.h"

namespace rankfold::detail {
namespace {

// The value of one to eight digits. It sets bits of `faults` for other text, or for a leading zero,
// which makes another name. Eight bytes can be read.
[[gnu::always_inline]] inline std::uint32_t plain_number(const char* start, std::uint32_t size,
                                                         std::uint64_t& faults) {
  const std::uint64_t from_zero = load<std::uint64_t>(start) ^ 0x3030303030303030;
  const std::uint64_t digits = from_zero << ((64 - 8 * size) & 63);
  faults |= (size - 1) / 8 | non_digits_in(digits) |
            static_cast<std::uint64_t>(((from_zero & 0xff) == 0) & (size > 1));
  return value_of_digits(digits);
}

}  // namespace

bool takes_plain_numbers(const Layout& layout) {
  const auto& delimited = layout.of<DelimitedLayout>();
  return layout.of<GraphLayout>().has_numeric_names &&
         layout.columns == std::vector<std::size_t>{0, 1} && delimited.most_cells == 2 &&
         !layout.of<GraphLayout>().is_symmetric &&
         !is_digit(delimited.header_line.empty() ? 'a' : delimited.header_line[0]);
}

std::size_t give_numbered_edges(std::string_view text, char separator, EdgeSink& sink,
                                std::uint64_t& rows) {
  constexpr std::size_t overrun = 8;
  const char other_space = separator == Dialect::spaces ? '\t' : separator;
  Positions marks;
  std::array<std::uint32_t, scan_chunk> numbers;
  std::size_t taken = 0;
  while (text.size() - taken > overrun) {
    const char* const base = text.data() + taken;
    const std::size_t count =
        find_bytes({base, std::min(scan_chunk, text.size() - taken - overrun)},
                   {separator, other_space, '\n', '\n'}, marks.data()) /
        2 * 2;
    std::uint64_t faults = 0;
    std::uint32_t start = 0;
    for (std::size_t i = 0; i < count; i += 2) {
      const std::uint32_t middle = marks[i];
      const std::uint32_t end = marks[i + 1];
      faults |= static_cast<std::uint64_t>((base[middle] == '\n') | (base[end] != '\n'));
      numbers[i] = plain_number(base + start, middle - start, faults);
      numbers[i + 1] =
          plain_number(base + middle + 1, end - middle - (base[end - 1] == '\r' ? 2 : 1), faults);
      start = end + 1;
    }
    if (count == 0 || faults != 0 || !sink.add_numbered_edges({numbers.data(), count})) break;
    taken += start;
    rows += count / 2;
  }
  return taken;
}

}  // namespace rankfold::detail
