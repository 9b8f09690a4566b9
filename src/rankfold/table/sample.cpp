#include <cmath>

#include "rankfold/dataset/public/top_filter.h"
#include "rankfold/table/derived.h"
#include "rankfold/table/stages.h"
#include "rankfold/table/steps.h"

namespace rankfold::detail {
namespace {

// SplitMix64, so each seed gives a row of draws, no two of them equal.
std::uint64_t mixed(std::uint64_t bits) {
  bits = (bits ^ bits >> 30U) * 0xbf58476d1ce4e5b9;
  bits = (bits ^ bits >> 27U) * 0x94d049bb133111eb;
  return bits ^ bits >> 31U;
}

// Each row draws by its number, and the sample is those that draw least.
class Sampled final : public SomeRowsOf {
 public:
  Sampled(Engine& engine, std::vector<Field> fields, std::unique_ptr<OpenTable> from,
          Sampling sampling)
      : SomeRowsOf(engine, std::move(fields), std::move(from)), sampling_(sampling) {}

 private:
  using VisitDrawn =
      FunctionRef<void(std::uint64_t number, std::uint64_t draw, std::string_view line)>;

  LinePass lines(const Form& form) override {
    // Numbering takes a pass of its own. What cannot be read twice is kept instead.
    LinePass all = lines_of(from_->pass({{form}}));
    if (!all.can_repeat) all = lines_of(collect_lines(engine_, all));
    return {[this, all](Listener& listener, VisitLine visit) {
      sampling_.size ? take_least(all, listener, visit) : take_fraction(all, listener, visit);
    }};
  }

  void draw_all(const LinePass& all, Listener& listener, VisitDrawn visit) const {
    std::vector<std::pair<std::uint32_t, std::uint64_t>> sizes;
    OnSegment counter([&](std::uint32_t segment) { sizes.emplace_back(segment, 0); });
    all.run(counter, [&](std::string_view /*line*/) { ++sizes.back().second; });
    all.conclude();
    const SegmentPlaces places = place_segments(engine_.comm, sizes);
    std::size_t segments = 0;
    std::uint64_t number = 0;
    OnSegment numberer([&](std::uint32_t segment) {
      require(segments < sizes.size() && sizes[segments].first == segment,
              "both passes have the same segments");
      number = places.starts[segments++];
      listener.start_segment(segment);
    });
    const std::uint64_t start = mixed(sampling_.seed);
    all.run(numberer, [&](std::string_view line) {
      visit(number, mixed(start + (number + 1) * 0x9e3779b97f4a7c15), line);
      ++number;
    });
  }

  void take_fraction(const LinePass& all, Listener& listener, VisitLine visit) const {
    draw_all(all, listener, [&](std::uint64_t, std::uint64_t draw, std::string_view line) {
      if (std::ldexp(static_cast<double>(draw >> 11U), -53) < sampling_.fraction) visit(line);
    });
  }

  void take_least(const LinePass& all, Listener& listener, VisitLine visit) const {
    const std::uint64_t size = sampling_.size.value_or(0);
    TopFilter contenders(engine_, size);
    LocalPairs by_draw(engine_);
    Bytes key;
    draw_all(all, by_draw, [&](std::uint64_t number, std::uint64_t draw, std::string_view line) {
      key.clear();
      append_big_endian(key, draw, sizeof draw);
      if (!contenders.admits_encoded(key.view())) return;
      append_big_endian(key, number, sizeof number);
      by_draw.add_raw(key.view(), line);
    });
    LocalPairs by_number(engine_);
    visit_in_order(by_draw, size, by_number, [&](const EncodedPair& pair) {
      by_number.add_raw(pair.key.substr(sizeof(std::uint64_t)), pair.value);
    });
    visit_in_order(by_number, size, listener, [&](const EncodedPair& pair) { visit(pair.value); });
  }

  Sampling sampling_;
};

}  // namespace

SharedPlan plan_sample(Engine& engine, const SharedPlan& from, Sampling sampling) {
  return make_plan([=, &engine](std::vector<Field> fields) {
    return std::make_unique<Sampled>(engine, std::move(fields), from->open({}), sampling);
  });
}

}  // namespace rankfold::detail
