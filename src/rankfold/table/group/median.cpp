#include "rankfold/table/group/median.h"

#include "rankfold/encoding/key_codec.h"

namespace rankfold::detail {

void MedianFinder::add(std::string_view doubles) {
  const std::size_t count = held_.size() + doubles.size() / sizeof(double);
  if (count > held_.capacity()) {
    if (3 * count * sizeof(double) > memory_ / 2) start_sorting();
    lease_.resize(std::max(lease_.bytes(), 2 * (held_.size() * sizeof(double) + doubles.size())));
  }
  const std::size_t start = held_.size();
  held_.resize(start + doubles.size() / sizeof(double));
  std::memcpy(&held_[start], doubles.data(), doubles.size());
}

void MedianFinder::add(Number::Key key) {
  if (!sorter_) sorter_ = std::make_unique<Sorter>(engine_, std::max(memory_ / 2, 256 * kib));
  sorter_->add(encode_key<Number::Key>(key_, key), "");
  ++sorted_;
}

void MedianFinder::start_sorting() {
  for (const double real : held_) add(Number::Key(real, 0));
  held_.clear();
}

std::optional<std::pair<Number::Key, Number::Key>> MedianFinder::take() {
  if (sorted_ == 0 && held_.empty()) return std::nullopt;
  std::pair<Number::Key, Number::Key> middle;
  if (sorted_ == 0) {
    const auto upper = held_.begin() + std::ssize(held_) / 2;
    std::nth_element(held_.begin(), upper, held_.end());
    middle = {{held_.size() % 2 == 1 ? *upper : *std::max_element(held_.begin(), upper), 0},
              {*upper, 0}};
    held_.clear();
    return middle;
  }
  start_sorting();
  std::uint64_t place = 0;
  for (EncodedPair record; sorter_->next(record); ++place) {
    if (place == (sorted_ - 1) / 2) decode_key(record.key, middle.first);
    if (place == sorted_ / 2) decode_key(record.key, middle.second);
  }
  sorted_ = 0;
  return middle;
}

}  // namespace rankfold::detail
