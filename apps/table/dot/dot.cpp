// The inner product of two vectors. Every product is added exactly, so integers give the exact
// answer, and other numbers are rounded once.

#include <rankfold/rankfold.h>

#include "jobs.h"
#include "table/product_sum.h"

using namespace rankfold;

namespace {

struct Dot {
  static constexpr About about{"dot", "The inner product of two vectors",
                               "pairs.csv\n--left a.csv --right b.csv"};
  std::string left;
  std::string right;
  std::string names;
  TableFormat format;

  void declare(Options& options) {
    options.inputs_optional = true;
    options.add("--left A", left, "Rows of index,value; a repeated index adds up");
    options.add("--right B", right, "The other vector");
    options.add("--fields F,G", names, "The two fields, in a table that has more");
    declare_options(options, format, Field::Use::number);
  }

  Source<Row> rows_of(Job& job, Input& input, Field::Use first,
                      std::array<std::string, 2> usual) const {
    const auto given = split(names.empty() ? std::string_view("1,2") : names, ",");
    if (given.size() != 2) throw UsageError("--fields takes two, such as 2,3");
    if (!names.empty()) usual = {};
    return job.rows(input, format,
                    {{std::string(given[0]), first, "--fields", usual[0]},
                     {std::string(given[1]), Field::Use::number, "--fields", usual[1]}});
  }

  Number value_in(const Row& row, std::size_t field) const {
    if (names.empty() && !row.found_by_name() && without_empty_tail(row.all()) > 2)
      throw Error("the table has more than two fields; choose two with --fields");
    return row.number(field);
  }

  Dataset<std::string, Number> vector_in(Job& job, const std::string& path) const {
    const auto by_index = [&](const Row& row, auto& emit) {
      const auto number = parse_number(row.text(0), false);  // 7, 07 and 7.0 are one index
      emit(number && !number->too_long ? Number::text_of(number->key()) : std::string(row.text(0)),
           value_in(row, 1));
    };
    const auto add_up = [](const std::string& index, auto& values, auto& emit) {
      ProductSum total;
      for (const Number& value : values) total.add(value, {1, 1});
      for (const Number& part : total.parts()) emit(index, part);
    };
    return rows_of(job, job.input({path}), Field::Use::text, {"index", "value"})
        .group<std::string, Number>(by_index)
        .reduce<std::string, Number>(add_up);
  }

  void run(Job& job) const {
    if (left.empty() != right.empty() || left.empty() == job.settings().inputs.empty())
      throw UsageError("dot takes inputs of x,y rows, or --left and --right");
    ProductSum sum;
    if (left.empty()) {
      const auto multiply = [&](const Row& row) { sum.add(value_in(row, 0), value_in(row, 1)); };
      rows_of(job, job.input(), Field::Use::number, {"x", "y"}).for_each(multiply);
    } else {
      const auto a = vector_in(job, left);
      a.join(vector_in(job, right)).for_each([&](const std::string&, const auto& both) {
        sum.add(both.first, both.second);
      });
    }
    job.write(sum.across(job.comm()) + "\n");
  }
};

}  // namespace

Command jobs::dot() { return command<Dot>(); }
