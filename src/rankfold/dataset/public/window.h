#pragma once

#include <string>
#include <utility>
#include <vector>

#include "rankfold/dataset/public/terms.h"

namespace rankfold {

// A term with `reach` others on each side. Places beyond the text are empty.
class Window {
 public:
  explicit Window(std::size_t reach) : terms_(2 * reach + 1) {}

  std::string_view operator[](std::size_t place) const {
    place += oldest_;
    return terms_[place < terms_.size() ? place : place - terms_.size()];
  }
  std::string_view word() const { return (*this)[terms_.size() / 2]; }

  template <class Visit>
  void for_each_neighbour(Visit&& visit) const {
    for (std::size_t place = 0; place < terms_.size(); ++place) {
      if (place != terms_.size() / 2 && !(*this)[place].empty()) visit((*this)[place]);
    }
  }

  void shift_in(std::string_view term) {
    terms_[oldest_] = term;
    if (++oldest_ == terms_.size()) oldest_ = 0;
  }

 private:
  std::vector<std::string> terms_;
  std::size_t oldest_ = 0;
};

// Calls `visit` with a Window around each term of the text.
template <class Visit>
void for_each_window(Terms& terms, std::string_view text, std::size_t reach, Visit&& visit) {
  Window window(reach);
  const auto advance = [&](std::string_view term) {
    window.shift_in(term);
    if (!window.word().empty()) visit(std::as_const(window));
  };
  terms.for_each(text, advance);
  for (std::size_t i = 0; i < reach; ++i) advance("");
}

}  // namespace rankfold
