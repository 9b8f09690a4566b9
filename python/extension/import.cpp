// Each array is gathered by a list of its rows. So slices, dictionaries and the items of lists are
// all one case.

#include "import.h"

#include <algorithm>
#include <deque>
#include <map>
#include <numeric>
#include <set>
#include <span>
#include <stdexcept>

#include "rankfold/base/public/integers.h"
#include "rankfold/base/public/sizes.h"

namespace rankfold::python {
namespace {

using detail::ArrowNode;
using Rows = std::vector<std::int64_t>;  // -1 is a null

// Calls `work` with a value of the integer type that a format names. Returns whether it names one.
template <class Work>
bool with_integer(std::string_view format, Work work) {
  const auto is = [&](char name, auto example) {
    return format.size() == 1 && format[0] == name && (work(example), true);
  };
  return is('c', std::int8_t{}) || is('C', std::uint8_t{}) || is('s', std::int16_t{}) ||
         is('S', std::uint16_t{}) || is('i', std::int32_t{}) || is('I', std::uint32_t{}) ||
         is('l', std::int64_t{}) || is('L', std::uint64_t{});
}

class ArrayGatherer {
 public:
  // The node's buffers lie in `store`.
  ArrayGatherer(const ArrowSchema& schema, const ArrowArray* array, Rows rows,
                std::deque<Bytes>& store)
      : schema_(schema),
        array_(array),
        format_(schema.format),
        rows_(std::move(rows)),
        store_(store) {
    const char* const validity = format_ == "n" ? nullptr : buffer(0);
    const bool has_nulls = validity != nullptr && array->null_count != 0;
    for (std::int64_t& row : rows_) {
      if (row >= 0) row += array->offset;
      if (has_nulls && row >= 0 && !detail::bit_at(validity, static_cast<std::size_t>(row)))
        row = -1;
    }
  }

  ArrowNode gather() {
    ArrowNode node = schema_.dictionary != nullptr ? from_dictionary() : from_values();
    node.name = name();
    return node;
  }

 private:
  std::string name() const { return schema_.name != nullptr ? schema_.name : ""; }
  const char* buffer(std::int64_t number) const {
    return rows_.empty() ? nullptr : static_cast<const char*>(array_->buffers[number]);
  }
  template <class T>
  T at(std::int64_t number, std::int64_t row) const {
    return detail::load<T>(buffer(number) + row * std::int64_t{sizeof(T)});
  }
  std::int64_t offset_at(std::int64_t number, std::int64_t row, bool is_large) const {
    return is_large ? at<std::int64_t>(number, row) : at<std::int32_t>(number, row);
  }
  std::int64_t width() const { return std::stoll(format_.substr(format_.find(':') + 1)); }
  [[noreturn]] void refuse() const {
    throw std::invalid_argument("the column " + name() + " has Arrow's type " + format_ +
                                ", which a table cannot hold");
  }

  ArrowNode from_dictionary() {
    with_integer(format_, [&]<class T>(T) {
      for (std::int64_t& row : rows_)
        row = row < 0 ? row : static_cast<std::int64_t>(at<T>(1, row));
    });
    return ArrayGatherer(*schema_.dictionary, array_ != nullptr ? array_->dictionary : nullptr,
                         std::move(rows_), store_)
        .gather();
  }

  ArrowNode from_values() {
    node_ = {format_, "", rows_.size(), static_cast<std::size_t>(std::ranges::count(rows_, -1))};
    add_bits(node_.nulls > 0, [](std::int64_t) { return true; });
    const auto add_integers = [&]<class T>(T) {
      add_fixed<T, std::int64_t>(format_ == "L" ? "L" : "l");
    };
    if (format_ == "n" || with_integer(format_, add_integers)) return std::move(node_);
    if (format_ == "b")
      add_bits(true, [&](std::int64_t row) {
        return detail::bit_at(buffer(1), static_cast<std::size_t>(row));
      });
    else if (format_ == "f" || format_ == "tdD")
      add_fixed<std::int32_t, std::int32_t>(format_);
    else if (format_ == "tts" || format_ == "ttm")
      add_fixed<std::int32_t, std::int64_t>(format_);
    else if (format_ == "tdm")
      add_fixed<std::int64_t, std::int32_t, 86'400'000>("tdD");
    else if (format_ == "g" || (format_[0] == 't' && format_[1] != 'i'))
      add_fixed<std::int64_t, std::int64_t>(format_);
    else if (format_[0] == 'd')
      add_decimals();
    else
      format_[0] == '+' ? add_nested() : add_texts();
    return std::move(node_);
  }

  template <class Test>
  void add_bits(bool is_needed, Test test) {
    detail::BitmapBuilder bits;
    for (std::size_t i = 0; is_needed && i < rows_.size(); ++i)
      bits.add(rows_[i] >= 0 && test(rows_[i]));
    store_.emplace_back().append(bits.view());
    node_.buffers.push_back(store_.back().view());
  }

  template <class From, class To, int Divisor = 1>
  void add_fixed(std::string format) {
    Bytes& values = store_.emplace_back();
    char* to = values.room(rows_.size() * sizeof(To));
    for (const char* const from = buffer(1); const std::int64_t row : rows_) {
      const From value =
          row < 0 ? From{} : detail::load<From>(from + row * std::int64_t{sizeof(From)});
      detail::store(std::exchange(to, to + sizeof(To)), static_cast<To>(value / Divisor));
    }
    values.end_at(to);
    node_.format = std::move(format);
    node_.buffers.push_back(values.view());
  }

  void add_decimals() {
    const std::size_t end = format_.find(',', format_.find(',') + 1);
    const int bits = end == std::string::npos ? 128 : std::stoi(format_.substr(end + 1));
    const int scale = std::stoi(format_.substr(format_.find(',') + 1));
    if (bits > 128 || scale < 0 || scale > width()) refuse();
    const std::string format = format_.substr(0, end);
    bits == 32 ? add_fixed<std::int32_t, Int128>(format)
               : (bits == 64 ? add_fixed<std::int64_t, Int128>(format)
                             : add_fixed<Int128, Int128>(format));
  }

  std::string_view text_at(std::int64_t row) const {
    if (format_[0] == 'w') return {buffer(1) + row * width(), static_cast<std::size_t>(width())};
    if (format_[0] == 'v') {
      const auto [size, start, number, offset] = at<std::array<std::int32_t, 4>>(1, row);
      return {size <= 12 ? buffer(1) + 16 * row + 4 : buffer(2 + number) + offset,
              static_cast<std::size_t>(size)};
    }
    const bool is_large = format_[0] <= 'Z';
    return {buffer(2) + offset_at(1, row, is_large), buffer(2) + offset_at(1, row + 1, is_large)};
  }

  Bytes& start_offsets() {
    store_.emplace_back().append_fixed(std::int32_t{0});
    return store_.back();
  }

  void add_texts() {
    const bool is_text = format_ == "u" || format_ == "U" || format_ == "vu";
    if (!is_text && format_ != "z" && format_ != "Z" && format_ != "vz" && format_[0] != 'w')
      refuse();
    Bytes& offsets = start_offsets();
    Bytes& bytes = store_.emplace_back();
    for (const std::int64_t row : rows_) {
      if (row >= 0) bytes.append(text_at(row));
      offsets.append_fixed(static_cast<std::uint32_t>(bytes.size()));
    }
    node_.format = is_text ? "u" : "z";
    node_.buffers.insert(node_.buffers.end(), {offsets.view(), bytes.view()});
  }

  std::pair<std::int64_t, std::int64_t> items_of(std::int64_t row) const {
    if (format_[1] == 'w') return {row * width(), (row + 1) * width()};
    const bool is_large = format_.back() == 'L';
    const std::int64_t first = offset_at(1, row, is_large);
    return {first, format_[1] == 'v' ? first + offset_at(2, row, is_large)
                                     : offset_at(1, row + 1, is_large)};
  }

  void add_nested() {
    if (format_[1] == 'u' || format_[1] == 'r') refuse();
    Rows items;
    if (format_ != "+s") {
      Bytes& offsets = start_offsets();
      for (const std::int64_t row : rows_) {
        const auto [first, end] = row < 0 ? std::pair(row, row) : items_of(row);
        for (std::int64_t item = first; item < end; ++item) items.push_back(item);
        offsets.append_fixed(static_cast<std::uint32_t>(items.size()));
      }
      node_.buffers.push_back(offsets.view());
      if (format_ != "+m") node_.format = "+l";
    }
    std::set<std::string> names;
    for (std::int64_t i = 0; i < schema_.n_children; ++i) {
      node_.children.push_back(ArrayGatherer(*schema_.children[i],
                                             array_ != nullptr ? array_->children[i] : nullptr,
                                             format_ == "+s" ? rows_ : items, store_)
                                   .gather());
      if (!names.insert(node_.children.back().name).second)
        throw std::invalid_argument("there are two columns named " + node_.children.back().name);
    }
  }

  const ArrowSchema& schema_;
  const ArrowArray* array_;
  std::string format_;
  Rows rows_;
  std::deque<Bytes>& store_;
  ArrowNode node_;
};

}  // namespace

void import_array(const ArrowSchema& schema, const ArrowArray* array, const VisitMessage& visit) {
  if (std::string_view(schema.format) != "+s")
    throw std::invalid_argument("this is one column, and no table");
  constexpr std::size_t usual_bytes = 256 * kib;
  const std::int64_t length = array != nullptr ? array->length : 0;
  Bytes message;
  for (std::int64_t first = 0, step = 256;;) {
    Rows rows(static_cast<std::size_t>(std::min(step, length - first)));
    std::iota(rows.begin(), rows.end(), first);
    const std::int64_t count = std::ssize(rows);
    std::deque<Bytes> store;
    write_message(ArrayGatherer(schema, array, std::move(rows), store).gather(), message);
    step = std::clamp<std::int64_t>(count * std::int64_t{usual_bytes} / std::ssize(message.view()),
                                    1, 1 << 15);
    if (message.size() > 2 * usual_bytes && count > 1) continue;
    visit(message.view());
    if ((first += count) == length) return;
  }
}

}  // namespace rankfold::python
