// The inner product of two vectors. Every product is added exactly, so integers give the exact
// answer, and other numbers are rounded once.

#include "table/dot/two_fields.h"

using namespace jobs;

namespace {

struct Dot {
  static constexpr About about{"dot", "The inner product of two vectors",
                               "pairs.csv\n--left a.csv --right b.csv", "product"};
  std::string left;
  std::string right;
  TwoFields fields;

  void declare(Options& options) {
    options.resumable = true;
    options.inputs_optional = true;
    options.add("--left A", left, "Rows of index,value; a repeated index adds up");
    options.add("--right B", right, "The other vector");
    options.add("--fields F,G", fields.names, "The two fields, in a table that has more");
    declare_options(options, fields.format, Field::Use::number);
  }

  void run(Job& job) const {
    if (left.empty() != right.empty() || left.empty() == job.settings().inputs.empty())
      throw UsageError("dot takes inputs of x,y rows, or --left and --right");
    Accumulator sum(job.engine(), ProductSum(), std::plus{});
    if (left.empty()) {
      const auto multiply = [&](const Row& row, auto& /*emit*/) {
        sum->add(fields.value_in(row, 0), fields.value_in(row, 1));
      };
      fields.rows_of(job, job.input(), Field::Use::number, {"x", "y"}).map<Nothing>(multiply);
    } else {
      const auto multiply = [&](const std::string&, const auto& both, auto& /*emit*/) {
        sum->add(both.first, both.second);
      };
      const auto a = fields.vector_in(job, left);
      a.join(fields.vector_in(job, right)).map<Nothing>(multiply);
    }
    const Numeral total{sum.total().text()};
    job.range(1).map<Numeral>([&](auto, auto& emit) { emit(total); }).write(job.output());
  }
};

}  // namespace

Command jobs::dot() { return command<Dot>(); }
