// Counts each value of a field, and then how many values have each count.

#include <fmt/format.h>

#include <cmath>

#include "table/plots.h"

namespace jobs {

// Edges are the width's multiples as decimals, so that 0.3 falls into the bin from 0.3.
class Bins {
 public:
  explicit Bins(const std::string& width) : width_(parse_exactly<double>(width).value_or(0)) {
    if (!(width_ >= 1e-15 && width_ <= 1e15))
      throw UsageError("--bin-width: " + excerpt(width) + " is not a number from 1e-15 to 1e15");
    while (std::round(width_ * scale_) / scale_ != width_ && scale_ < 1e22) scale_ *= 10;
    scaled_width_ = std::round(width_ * scale_);
  }

  double edge(std::int64_t bin) const { return static_cast<double>(bin) * scaled_width_ / scale_; }

  std::int64_t bin_of(double number) const {
    if (std::abs(number / width_) > 1e14)
      throw BadRecord(fmt::format("{} is too large for that --bin-width", number));
    const auto near = static_cast<std::int64_t>(std::round(number / width_));
    return number < edge(near) ? near - 1 : near;
  }

 private:
  double width_;
  double scale_ = 1;
  double scaled_width_ = 0;
};

void write_bins(Job& job, const TableSource& source, Field field, const std::string& width,
                std::optional<Plot>& plot) {
  const Bins bins(width);
  field.use = Field::Use::number;
  const auto counts =
      source.rows(job, {field})
          .map_reduce<std::int64_t, std::uint64_t>(
              [&](const Row& row, auto& emit) { emit(bins.bin_of(row.number(0).real), 1); },
              std::plus{});
  if (plot) {
    plot->draw({.title = "The values of " + label_of(field),
                .x_label = label_of(field),
                .y_label = "Rows per bin of width " + width,
                .points = counts.broadcast(),
                .bin_width = bins.edge(1)});
  }
  counts
      .map<double, std::uint64_t>(
          [&](std::int64_t bin, std::uint64_t count, auto& emit) { emit(bins.edge(bin), count); })
      .write(job.output(), Columns{{"lower_edge", "count"}});
}

}  // namespace jobs

using namespace jobs;

namespace {

struct Histogram {
  static constexpr About about{"histogram", "Count how many of a field's values occur how often",
                               "cite75_99.zip --field cited --plot citations.svg",
                               "occurrences,count"};
  Field field;
  std::string bin_width;
  PlotOptions plotting;
  std::string log = "xy";
  TableSource source;

  void declare(Options& options) {
    options.resumable = true;
    options.add("--field F", field.name, "A name, or a number from 1").required();
    options.add("--bin-width W", bin_width, "Count its numbers in bins of this width instead");
    plotting.declare(options);
    options.choice("--log", log, {{"x", "x"}, {"y", "y"}, {"xy", "xy"}, {"none", ""}},
                   "The plot's logarithmic axes");
    source.declare(options);
  }

  void run(Job& job) const {
    std::optional<Plot> plot = plotting.open(job);
    if (!bin_width.empty()) return write_bins(job, source, field, bin_width, plot);
    const auto histogram =
        counts_in(source.table(job).values(field).group({"value"}, {}).group({"count"}, {}),
                  Field::Use::number);
    if (plot) {
      const std::string name = label_of(field);
      plot->draw({.title = "How often the values of " + name + " occur",
                  .x_label = "Occurrences of one value of " + name + " (rows)",
                  .y_label = "Different values of " + name,
                  .points = histogram.broadcast(),
                  .log_x = log.starts_with('x'),
                  .log_y = log.ends_with('y')});
    }
    histogram.write(job.output());
  }
};

}  // namespace

Command jobs::histogram() { return command<Histogram>(); }
