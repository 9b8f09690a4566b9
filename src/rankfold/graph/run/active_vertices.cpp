// The frontier of a traversal, and its delta-stepping. active_vertices.h tells how the width
// adapts.

#include "rankfold/graph/run/active_vertices.h"

#include <cmath>

#include "rankfold/comm/agreement.h"

namespace rankfold::detail {
namespace {

constexpr std::uint8_t active_mark = 1;
constexpr std::uint8_t reached_mark = 2;

// A status allreduce takes the maximum, so the nearest is the greatest. No distance gives 0 or all
// ones.
std::uint64_t payload_of(double distance) {
  const auto bits = std::bit_cast<std::uint64_t>(distance);
  return std::signbit(distance) ? bits : ~bits & INT64_MAX;
}

double distance_of_payload(std::uint64_t payload) {
  return std::bit_cast<double>(payload > INT64_MAX ? payload : ~payload & INT64_MAX);
}

std::uint64_t payload_of(const VertexHeap& heap) {
  return heap.empty() ? 0 : payload_of(heap.least());
}

}  // namespace

ActiveVertices::ActiveVertices(Engine& engine, std::size_t vertices)
    : engine_(engine),
      fresh_(engine.pool, vertices),
      waiting_(engine.pool, vertices),
      vertices_(vertices),
      reached_(engine.pool, vertices / 64 + 1) {}

void ActiveVertices::choose_all() {
  waiting_.move_out(HUGE_VAL, fresh_);
  fresh_.sort();
}

void ActiveVertices::choose_nearest(FunctionRef<double(std::size_t)> distance_of) {
  fresh_.sort();
  for (const std::uint32_t vertex : fresh_.members()) {
    const double distance = distance_of(vertex);
    if (std::isnan(distance)) throw Error("an active vertex has a distance that is no number");
    waiting_.set(vertex, distance);
  }
  fresh_.clear();
  const std::uint64_t nearest = engine_.comm.max(payload_of(waiting_));
  if (nearest == 0) return;
  least_ = distance_of_payload(nearest);
  waiting_.move_out(least_ + width_, fresh_);
  fresh_.sort();
  chose_nearest_ = true;
}

void ActiveVertices::clear() {
  waiting_.move_out(HUGE_VAL, fresh_);
  fresh_.clear();
}

bool ActiveVertices::end_step() {
  const bool is_busy = !fresh_.empty() || !waiting_.empty();
  const auto [any_is_busy, feedback] = engine_.comm.agreement().allreduce_status(
      "the end of a step",
      {is_busy ? 1U : 0U, visited_.again > 0 ? UINT64_MAX : payload_of(waiting_)});
  if (chose_nearest_) adjust_width(feedback == UINT64_MAX, feedback);
  chose_nearest_ = false;
  visited_ = {};
  return any_is_busy != 0;
}

void ActiveVertices::adjust_width(bool some_went_again, std::uint64_t nearest_left) {
  if (some_went_again) {
    constexpr std::uint64_t edges_in_a_steps_time = 256;
    std::array sums{visited_.all, visited_.again};
    engine_.comm.sum(sums);
    const std::uint64_t bearable = edges_in_a_steps_time + sums[0] / 4;
    if (sums[1] > bearable) width_ /= 2;
    if (sums[1] > bearable / 2) return;
    nearest_left = engine_.comm.max(payload_of(waiting_));
  }
  if (nearest_left == 0) return;  // the width held none back
  const double wider = width_ > 0 ? 2 * width_ : distance_of_payload(nearest_left) - least_;
  if (std::isfinite(wider)) width_ = wider;
}

Array<std::uint8_t> ActiveVertices::marks() const {
  Array<std::uint8_t> marks(engine_.pool, vertices_);
  for (std::uint32_t v = 0; v < marks.size(); ++v)
    marks[v] = has_bit(reached_.data(), v) ? reached_mark : 0;
  for (const std::uint32_t vertex : fresh_.members()) marks[vertex] |= active_mark;
  for (const VertexHeap::HeapEntry& entry : waiting_.entries()) marks[entry.vertex] |= active_mark;
  return marks;
}

void ActiveVertices::restore(const Array<std::uint8_t>& marks, double width) {
  for (std::uint32_t v = 0; v < marks.size(); ++v) {
    if ((marks[v] & reached_mark) != 0) set_bit(reached_.data(), v);
    if ((marks[v] & active_mark) != 0) fresh_.add(v);
  }
  width_ = width;
}

}  // namespace rankfold::detail
