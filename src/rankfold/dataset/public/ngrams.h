#pragma once

#include "rankfold/dataset/public/terms.h"

namespace rankfold {

// Finds each run of so many terms in a text.
class Ngrams {
 public:
  Ngrams(Terms& terms, std::size_t length) : terms_(terms), length_(length) {
    if (length == 0) throw UsageError("an n-gram has at least one word");
  }

  // Calls `visit` with each, its terms joined by one space.
  template <class Visit>
  void for_each(std::string_view text, Visit&& visit) {
    joined_.clear();
    starts_.clear();
    terms_.for_each(text, [&](std::string_view term) {
      if (starts_.size() >= length_ && joined_.size() >= 2 * kept_bytes_ + 16 * kib)
        drop_old_terms();
      starts_.push_back(joined_.size());
      joined_.append(term);
      if (starts_.size() >= length_)
        visit(joined_.view().substr(starts_[starts_.size() - length_]));
      joined_.push_back(' ');
    });
    kept_bytes_ = 0;
  }

 private:
  void drop_old_terms() {
    starts_.erase(starts_.begin(), starts_.end() - static_cast<std::ptrdiff_t>(length_));
    const std::size_t dropped = starts_.front();
    for (std::size_t& start : starts_) start -= dropped;
    kept_bytes_ = joined_.size() - dropped;
    std::memmove(joined_.data(), joined_.data() + dropped, kept_bytes_);
    joined_.truncate(kept_bytes_);
  }

  Terms& terms_;
  std::size_t length_;
  Bytes joined_;
  std::vector<std::size_t> starts_;
  std::size_t kept_bytes_ = 0;
};

}  // namespace rankfold
