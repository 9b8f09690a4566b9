// The inner product of two vectors. Every product is added exactly, so integers give the exact
// answer, and other numbers are rounded once.

#include "jobs.h"
#include "table/dot/product_sum.h"

namespace jobs {

// Reads two fields of a table: the named ones, or else its only two.
struct TwoFields {
  std::string names;
  TableFormat format;

  Source<Row> rows_of(Job& job, Input& input, Field::Use first,
                      std::array<std::string, 2> usual) const {
    const auto given = split(names.empty() ? std::string_view("1,2") : names, ",");
    if (given.size() != 2) throw UsageError("--fields takes two, such as 2,3");
    if (!names.empty()) usual = {};
    return Table(job, input, format)
        .rows({{std::string(given[0]), first, "--fields", usual[0]},
               {std::string(given[1]), Field::Use::number, "--fields", usual[1]}});
  }

  Number value_in(const Row& row, std::size_t field) const {
    const auto is_filled = [](std::string_view cell) { return !cell.empty(); };
    if (names.empty() && !row.found_by_name() && row.all().size() > 2 &&
        std::ranges::any_of(row.all().subspan(2), is_filled))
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
};

}  // namespace jobs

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
