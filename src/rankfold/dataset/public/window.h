#pragma once

#include <string>
#include <utility>
#include <vector>

#include "rankfold/dataset/public/terms.h"

namespace rankfold {

// A term with `reach` others on each side. Places beyond the text are empty, and cost nothing.
class Window {
 public:
  explicit Window(std::size_t reach) : reach_(reach) {}

  std::string_view operator[](std::size_t place) const {
    const std::size_t number = centre_ + place - reach_;  // before the text, it wraps round
    return number < count_ ? term(number) : "";
  }
  std::string_view word() const { return term(centre_); }

  template <class Visit>
  void for_each_neighbour(Visit&& visit) const {
    const std::size_t end = std::min(count_, centre_ + reach_ + 1);
    for (std::size_t number = centre_ - std::min(centre_, reach_); number < end; ++number) {
      if (number != centre_) visit(term(number));
    }
  }

 private:
  template <class Visit>
  friend void for_each_window(Terms& terms, std::string_view text, std::size_t reach,
                              Visit&& visit);

  std::string_view term(std::size_t number) const { return ring_[number & (ring_.size() - 1)]; }
  void add(std::string_view text) {
    // It grows before it first wraps round.
    if (count_ == ring_.size() && count_ <= 2 * reach_)
      ring_.resize(std::max<std::size_t>(8, 2 * count_));
    ring_[count_++ & (ring_.size() - 1)] = text;
  }

  std::size_t reach_;
  std::vector<std::string> ring_;
  std::size_t count_ = 0;  // of the terms so far
  std::size_t centre_ = 0;
};

// Calls `visit` with a Window around each term of the text.
template <class Visit>
void for_each_window(Terms& terms, std::string_view text, std::size_t reach, Visit&& visit) {
  Window window(reach);
  const auto advance = [&] {
    visit(std::as_const(window));
    ++window.centre_;
  };
  terms.for_each(text, [&](std::string_view term) {
    window.add(term);
    if (window.count_ > reach) advance();
  });
  while (window.centre_ < window.count_) advance();
}

}  // namespace rankfold
