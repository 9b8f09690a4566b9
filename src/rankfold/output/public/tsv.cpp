#include "rankfold/output/public/tsv.h"

#include <fmt/compile.h>

namespace rankfold {
namespace {

template <class Float>
void append_shortest(Bytes& out, Float number) {
  std::array<char, 32> text;
  out.append({text.data(), fmt::format_to(text.data(), FMT_COMPILE("{}"), number)});
}

}  // namespace

void append_number(Bytes& out, double number) { append_shortest(out, number); }
void append_number(Bytes& out, float number) { append_shortest(out, number); }

}  // namespace rankfold
