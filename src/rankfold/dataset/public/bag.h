#pragma once

#include <algorithm>
#include <vector>

#include "rankfold/base/raw_bytes.h"
#include "rankfold/encoding/value_codec.h"

namespace rankfold {

// Strings with their counts, packed so that the engine can move them as one value.
class Bag {
 public:
  Bag() = default;
  Bag(const Bag& other) : counted_bytes_(other.counted_bytes_) { add(other); }
  Bag(Bag&& other) = default;
  Bag& operator=(Bag other) {
    bytes_ = std::move(other.bytes_);
    counted_bytes_ = other.counted_bytes_;
    return *this;
  }

  // Neither looks for repeats: a Tally does that.
  void add(std::string_view text, std::uint64_t count) {
    char* to =
        detail::put_varint(bytes_.room(text.size() + 2 * detail::longest_varint), text.size());
    bytes_.end_at(detail::put_varint(detail::copy_padded(to, text), count));
  }
  void add(const Bag& other) { bytes_.append(other.bytes_.view()); }

  std::size_t bytes() const { return bytes_.size(); }
  void clear() {
    bytes_.clear();
    counted_bytes_ = 0;
  }

  template <class Visit>
  void for_each(Visit&& visit) const {
    const std::string_view all = bytes_.view();
    for (const char* at = all.data(); at != all.data() + all.size();) {
      const std::size_t size = detail::get_varint(at);
      const std::string_view text(at, size);
      at += size;
      visit(text, detail::get_varint(at));
    }
  }

  // In byte order. The views point into the bag.
  std::vector<std::pair<std::string_view, std::uint64_t>> sorted() const {
    std::vector<std::pair<std::string_view, std::uint64_t>> entries;
    for_each(
        [&](std::string_view text, std::uint64_t count) { entries.emplace_back(text, count); });
    std::ranges::sort(entries);
    return entries;
  }

  // Each string once and in byte order, so that equal bags have equal bytes.
  Bag in_canonical_order() const {
    Bag result;
    const auto entries = sorted();
    for (auto next = entries.begin(); next != entries.end();) {
      const std::string_view text = next->first;
      std::uint64_t count = 0;
      for (; next != entries.end() && next->first == text; ++next) count += next->second;
      result.add(text, count);
    }
    return result;
  }

  template <class Archive>
  void serialize(Archive& archive, unsigned /*version*/) {
    archive& bytes_& counted_bytes_;
  }

 private:
  friend class Tally;

  Bytes bytes_;
  std::size_t counted_bytes_ = 0;  // the first so many hold no string twice
};

}  // namespace rankfold
