// Draws --timeline with gnuplot: a Gantt chart with a row for each rank.

#include "rankfold/output/timeline_picture.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

namespace rankfold::detail {
namespace {

// More would be thinner than a pixel.
constexpr std::size_t most_rows = 128;

constexpr std::array<std::uint32_t, 12> colours{0x1f5fa8, 0xe07b00, 0x2e8b57, 0xb03060,
                                                0x6a4fb0, 0x008b8b, 0x8b5a2b, 0xc9a400,
                                                0xd1495b, 0x5b7f00, 0x444444, 0x3fa7d6};

std::uint32_t paled(std::uint32_t colour, int waited_percent) {
  const auto white = static_cast<std::uint32_t>((waited_percent + 12) / 25) * 22;  // in hundredths
  std::uint32_t result = 0;
  for (const unsigned shift : {0U, 8U, 16U})
    result |= ((colour >> shift & 0xff) * (100 - white) + 0xff * white) / 100 << shift;
  return result;
}

class TimelineScript {
 public:
  TimelineScript(const Report& report, std::vector<Timeline::TimelineRow> rows, double step_seconds)
      : ranks_(report.per_rank()),
        rows_(std::move(rows)),
        step_(step_seconds),
        band_((rows_.size() + most_rows - 1) / most_rows) {}

  std::string text(bool is_png) {
    std::string cells;
    std::string bars;
    for (std::size_t first = 0; first < rows_.size(); first += band_) {
      const std::size_t end = std::min(first + band_, rows_.size());
      const std::size_t shown = busiest(first, end);
      const double gap = rows_.size() <= 32 ? 0.06 : 0;
      const std::string height = fmt::format("{} {}", static_cast<double>(first) - 0.5 + gap,
                                             static_cast<double>(end) - 0.5 - gap);
      cells += cells_of(rows_[shown], height);
      bars += fmt::format("0 {} {}\n", worked(shown), height);
    }
    std::string key;
    for (std::size_t i = 0; i < phases_.size(); ++i)
      key += fmt::format(", NaN with boxes linecolor rgb {} title {}", colours[i % colours.size()],
                         gnuplot_text(phases_[i]));
    const std::size_t slowest = busiest(0, rows_.size());
    const std::string title = fmt::format(
        "Pale is waiting. Rank {} on {} worked longest{}", slowest, ranks_[slowest].host,
        band_ > 1 ? fmt::format(". A row is the busiest of {}", band_) : "");
    return fmt::format(
        "set terminal {} noenhanced\nset encoding utf8\nset multiplot title {}\nset style fill "
        "solid noborder\n"
        "set border 3\nset tics nomirror out\nset yrange [{}:-0.5]\nset ytics {}\nset tmargin at "
        "screen 0.92\n"
        "set bmargin at screen 0.24\nset lmargin at screen 0.09\nset rmargin at screen 0.79\nset "
        "xrange [0:{}]\n"
        "set xlabel 'seconds'\nset ylabel 'rank'\nset key at screen 0.5,0.1 center top horizontal "
        "maxcols 6 samplen 1\n"
        "plot '-' using 1:3:1:2:3:4:5 with boxxyerror linecolor rgb variable notitle{}\n{}e\n"
        "set lmargin at screen 0.82\nset rmargin at screen 0.98\nunset ylabel\nunset ytics\nunset "
        "key\n"
        "set xlabel 'seconds at work'\nset xtics 0,{:.1g}\n"
        "plot '-' using 1:3:1:2:3:4 with boxxyerror linecolor rgb '#7d8790'\n{}e\nunset "
        "multiplot\n",
        is_png ? "pngcairo size 1800,1100 font 'sans,20'"
               : "svg size 900,550 font 'sans-serif,13' background 'white'",
        gnuplot_text(title), static_cast<double>(rows_.size()) - 0.5,
        std::bit_ceil((rows_.size() + 15) / 16), seconds(), key, cells, seconds() / 2, bars);
  }

 private:
  double seconds() const { return step_ * static_cast<double>(rows_[0].phase_at.size()); }
  double worked(std::size_t rank) const {
    return std::max(0.0, ranks_[rank].seconds.at("total") - ranks_[rank].seconds_waited);
  }
  std::size_t busiest(std::size_t first, std::size_t end) const {
    std::size_t found = first;
    for (std::size_t rank = first; rank < end; ++rank)
      found = worked(rank) > worked(found) ? rank : found;
    return found;
  }

  std::uint32_t colour_at(const Timeline::TimelineRow& row, std::size_t step) {
    const std::string& phase = row.phases[static_cast<unsigned char>(row.phase_at[step])];
    const auto place =
        static_cast<std::size_t>(std::ranges::find(phases_, phase) - phases_.begin());
    if (place == phases_.size()) phases_.push_back(phase);
    return paled(colours[place % colours.size()], row.waited[step]);
  }

  std::string cells_of(const Timeline::TimelineRow& row, const std::string& height) {
    std::string cells;
    for (std::size_t begin = 0, end = 0; begin < row.phase_at.size(); begin = end) {
      const std::uint32_t colour = colour_at(row, begin);
      while (end < row.phase_at.size() && colour_at(row, end) == colour) ++end;
      cells += fmt::format("{} {} {} {}\n", step_ * static_cast<double>(begin),
                           step_ * static_cast<double>(end), height, colour);
    }
    return cells;
  }

  const std::vector<Metrics>& ranks_;
  std::vector<Timeline::TimelineRow> rows_;
  double step_;
  std::size_t band_;  // ranks to a row
  std::vector<std::string> phases_;
};

}  // namespace

void draw_timeline(Engine& engine, const Scratch& scratch, const Picture& picture, Output& output) {
  Report& report = engine.report;
  const std::uint64_t microseconds =
      engine.comm.max(static_cast<std::uint64_t>(1e6 * report.seconds("total")));
  std::vector<Timeline::TimelineRow> rows = engine.comm.gather(
      report.final_timeline().finish(1e-6 * static_cast<double>(microseconds + 1)));
  const double step = report.final_timeline().step_seconds();
  picture.draw(
      engine, scratch,
      rows.empty() ? "" : TimelineScript(report, std::move(rows), step).text(picture.is_png()),
      output);
}

}  // namespace rankfold::detail
