#include "rankfold/mapreduce/tsv.h"

#include <fmt/compile.h>

namespace rankfold {
namespace {

constexpr std::size_t longest = 32;

}  // namespace

void append_number(Bytes& out, double number) {
  out.end_at(fmt::format_to(out.room(longest), FMT_COMPILE("{}"), number));
}
void append_number(Bytes& out, float number) {
  out.end_at(fmt::format_to(out.room(longest), FMT_COMPILE("{}"), number));
}

}  // namespace rankfold
