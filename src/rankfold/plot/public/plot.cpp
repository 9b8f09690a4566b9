#include "rankfold/plot/public/plot.h"

#include <fmt/format.h>

#include "rankfold/job/job_state.h"

namespace rankfold {

using namespace detail;

namespace {

std::string series_of_periods(const Chart& chart) {
  std::string data;
  for (std::size_t i = 0; i < chart.points.size(); ++i) {
    const auto [start, count] = chart.points[i];
    const std::int64_t end = start + chart.period;
    data += fmt::format("{0} {2}\n{1} {2}\n", start, end, count);
    if (i + 1 < chart.points.size() && chart.points[i + 1].first > end)
      data += fmt::format("{} 0\n{} 0\n", end, chart.points[i + 1].first);
  }
  return data;
}

std::string script_for(const Chart& chart, const std::string& title, bool png) {
  std::string script =
      png ? "set terminal pngcairo size 1600,1000 font 'sans,22' linewidth 2 noenhanced\n"
          : "set terminal svg size 800,500 font 'sans-serif,15' background 'white' noenhanced\n";
  script +=
      fmt::format("set encoding utf8\nset title {}\nset xlabel {}\nset ylabel {}\n",
                  gnuplot_text(title), gnuplot_text(chart.x_label), gnuplot_text(chart.y_label));
  script +=
      "unset key\nset border 3\nset tics nomirror out\nset grid linetype 1 linecolor "
      "'#e4e4e4'\nset rmargin 6\nset format '%.10g'\n";
  if (chart.points.empty())
    return script + "set label 'no data' at graph 0.5,0.5 center\nplot [0:1] [0:1] -1\n";

  const auto highest = static_cast<double>(
      std::ranges::max(chart.points, {}, &std::pair<std::int64_t, std::uint64_t>::second).second);
  const auto set_axis = [&](char axis, bool log, double most) {
    script += log ? fmt::format("set logscale {0}\nset {0}range [0.8:{1}]\n", axis,
                                std::max(10.0, 1.5 * most))
                  : fmt::format("set {}range [0:{}]\n", axis, 1.06 * most);
    if (!log && most < 8) script += fmt::format("set {}tics 1\n", axis);
  };
  set_axis('y', chart.log_y, highest);
  if (chart.bin_width > 0) {
    script += fmt::format(
        "set boxwidth {}\nplot '-' with boxes fillstyle solid 0.7 linecolor '#1f5fa8'\n",
        chart.bin_width);
    for (const auto& [x, y] : chart.points)
      script += fmt::format("{} {}\n", (static_cast<double>(x) + 0.5) * chart.bin_width, y);
    return script + "e\n";
  }
  if (chart.period == 0) {
    set_axis('x', chart.log_x, static_cast<double>(chart.points.back().first));
    script += fmt::format("plot '-' with points pointtype 7 pointsize {} linecolor '#1f5fa8'\n",
                          png ? 1.2 : 0.55);
    for (const auto& [x, y] : chart.points) script += fmt::format("{} {}\n", x, y);
    return script + "e\n";
  }
  // Ticks on whole periods, and few enough for their labels.
  const std::int64_t first = chart.points.front().first;
  const std::int64_t span = chart.points.back().first + chart.period - first;
  std::int64_t step = chart.period;
  for (const std::int64_t minutes :
       {2, 5, 15, 30, 60, 120, 180, 360, 720, 1440, 2880, 10080, 20160}) {
    if (span > 6 * step) step = std::max(step, 60 * minutes);
  }
  if (span > 6 * step) step *= span / (6 * step) + 1;
  script += fmt::format(
      "set xdata time\nset timefmt '%s'\nset xrange [{}:{}]\nset xtics {} time\nunset mxtics\nset "
      "format x \"{}\" timedate\n",
      first, first + span, step, step >= 86400 ? "%Y-%m-%d" : "%H:%M\\n%Y-%m-%d");
  const std::string data = series_of_periods(chart) + "e\n";
  return script +
         "plot '-' using ($1):2 with filledcurves x1 fillcolor '#cfe0f3', '-' using ($1):2 with "
         "lines linewidth 1.2 linecolor '#1f5fa8'\n" +
         data + data;
}

}  // namespace

Plot::Plot(Job& job, const std::string& path, std::optional<std::string> title)
    : job_(job),
      picture_(job.comm(), path, "--plot"),
      output_(&job.add_output(path)),
      title_(std::move(title)) {}

void Plot::draw(const Chart& chart) {
  picture_.draw(job_.engine(), job_.state().scratch,
                job_.comm().is_root()
                    ? script_for(chart, title_.value_or(chart.title), picture_.is_png())
                    : "",
                *output_);
}

}  // namespace rankfold
