#pragma once

#include <string>
#include <vector>

#include "rankfold/job/public/job.h"
#include "rankfold/output/picture.h"

namespace rankfold {

struct Chart {
  std::string title;
  std::string x_label;
  std::string y_label;
  std::vector<std::pair<std::int64_t, std::uint64_t>> points = {};  // by x
  bool log_x = false;
  bool log_y = false;
  // If set, x is a clock's seconds, each point covers a period this long, and gaps are zero.
  std::int64_t period = 0;
  double bin_width = 0;  // if set, each point is a bar from x times this to the next
};

// An SVG or PNG file that gnuplot draws. Everything is collective.
class Plot {
 public:
  // Make it before reading the input: it checks the name, and that gnuplot is there. A `title`
  // replaces the chart's.
  Plot(Job& job, const std::string& path, std::optional<std::string> title = std::nullopt);
  void draw(const Chart& chart);

 private:
  Job& job_;
  detail::Picture picture_;
  Output* output_;
  std::optional<std::string> title_;
};

}  // namespace rankfold
