// Hadoop's aggregate package, in process: LongValueSum, UniqValueCount and the other aggregators.

#include <fast_float/fast_float.h>
#include <fmt/format.h>

#include <cmath>

#include "rankfold/base/public/integers.h"
#include "rankfold/base/public/strings.h"
#include "rankfold/formats/hadoop/writable.h"
#include "rankfold/streaming/tasks/task.h"

namespace rankfold::detail::streaming {
namespace {

enum class AggregatorType {
  long_sum,
  long_max,
  long_min,
  double_sum,
  string_max,
  string_min,
  unique,
  histogram,
  unknown
};

AggregatorType type_of(std::string_view key) {
  constexpr std::array<std::string_view, 8> names{
      "longvaluesum",   "longvaluemax",   "longvaluemin",   "doublevaluesum",
      "stringvaluemax", "stringvaluemin", "uniqvaluecount", "valuehistogram"};
  const std::size_t colon = key.find(':');
  const auto matches = [&](std::string_view name) {
    return colon == name.size() && std::ranges::equal(name, key.substr(0, colon), {}, {},
                                                      [](char c) { return ascii_lower(c); });
  };
  return static_cast<AggregatorType>(std::ranges::find_if(names, matches) - names.begin());
}

// Different items arrive one after another, since they are part of the sort key.
class AggregateStep final : public TaskStep {
 public:
  AggregateStep(TaskAttempt& task, bool combining, PairSink& next)
      : task_(task), combining_(combining), next_(next) {}

  void add(std::string_view key, std::string_view value) override {
    const bool first = !open_ || key != key_;
    if (first) start_key(key);
    if (type_ == AggregatorType::long_sum) {
      whole_ = static_cast<std::int64_t>(static_cast<std::uint64_t>(whole_) +
                                         static_cast<std::uint64_t>(as_long(value)));
    } else if (type_ == AggregatorType::long_max || type_ == AggregatorType::long_min) {
      if (const std::int64_t number = as_long(value);
          first || (number > whole_) == (type_ == AggregatorType::long_max))
        whole_ = number;
    } else if (type_ == AggregatorType::double_sum) {
      real_ += as_double(value);
    } else if (type_ == AggregatorType::string_max || type_ == AggregatorType::string_min) {
      if (first || (to_utf16(value) > to_utf16(text_)) == (type_ == AggregatorType::string_max))
        text_ = value;
    } else {
      const std::string_view item = *aggregated_item(key, value);
      if (!first && item != text_) end_item();
      text_ = item;
      whole_ += item.size() < value.size() ? as_long(value.substr(item.size() + 1)) : 1;
    }
  }

  void finish() override {
    if (!open_) return;
    open_ = false;
    const bool has_items = type_ == AggregatorType::unique || type_ == AggregatorType::histogram;
    if (has_items) end_item();
    if (!combining_ || !has_items)
      next_.add(combining_ ? key_ : key_.substr(key_.find(':') + 1), result());
  }

 private:
  [[noreturn]] void fail(const std::string& reason) const {
    throw TaskFailure(
        fmt::format("aggregate, on {}: for the key {}, {}", task_.input, excerpt(key_), reason));
  }

  void start_key(std::string_view key) {
    finish();
    open_ = true;
    key_ = key;
    type_ = type_of(key);
    if (type_ == AggregatorType::unknown)
      fail("no aggregator is named; a mapper prints lines like LongValueSum:id, a tab and a value");
    whole_ = 0;
    real_ = 0;
    items_ = 0;
    items_by_count_.clear();
  }

  std::int64_t as_long(std::string_view text) const {
    const auto number = parse_exactly<std::int64_t>(
        text.substr(text.starts_with('+') && !text.starts_with("+-") ? 1 : 0));
    if (!number) fail(excerpt(text) + " is not a 64-bit integer");
    return *number;
  }

  double as_double(std::string_view given) const {
    std::string_view text = trim(given);
    if (text.starts_with('+')) text.remove_prefix(1);
    double number = 0;
    const char* end = text.data() + text.size();
    if (text.empty() || fast_float::from_chars(text.data(), end, number).ptr != end)
      fail(excerpt(given) + " is not a number");
    return number;
  }

  void end_item() {
    const std::int64_t count = std::exchange(whole_, 0);
    ++items_;
    if (combining_) {
      next_.add(key_,
                type_ == AggregatorType::unique ? text_ : fmt::format("{}\t{}", text_, count));
    } else if (type_ == AggregatorType::histogram) {
      ++items_by_count_[count];
    }
  }

  std::string result() const {
    if (type_ == AggregatorType::double_sum) return java_number(real_);
    if (type_ == AggregatorType::string_max || type_ == AggregatorType::string_min) return text_;
    if (type_ == AggregatorType::unique)
      return std::to_string(std::min(items_, task_.context.spec.most_unique_values));
    return type_ == AggregatorType::histogram ? histogram() : std::to_string(whole_);
  }

  std::string histogram() const {
    Int128 total = 0;
    std::int64_t median = 0;
    std::uint64_t before = 0;
    for (const auto& [count, items] : items_by_count_) {
      if (before <= items_ / 2) median = count;
      before += items;
      total += Int128{count} * items;
    }
    const double mean = static_cast<double>(total) / static_cast<double>(items_);
    double squares = 0;
    for (const auto& [count, items] : items_by_count_) {  // one by one, to round as Hadoop does
      const double distance = static_cast<double>(count) - mean;
      for (std::uint64_t i = 0; i < items; ++i) squares += distance * distance;
    }
    return fmt::format("{}\t{}\t{}\t{}\t{}\t{}", items_, items_by_count_.begin()->first, median,
                       items_by_count_.rbegin()->first, java_number(mean),
                       java_number(std::sqrt(squares / static_cast<double>(items_))));
  }

  TaskAttempt& task_;
  bool combining_;
  PairSink& next_;
  bool open_ = false;
  std::string key_;
  AggregatorType type_ = AggregatorType::unknown;
  std::int64_t whole_ = 0;
  double real_ = 0;
  std::string text_;
  std::uint64_t items_ = 0;
  std::map<std::int64_t, std::uint64_t> items_by_count_;
};

}  // namespace

std::optional<std::string_view> aggregated_item(std::string_view key, std::string_view value) {
  const AggregatorType type = type_of(key);
  if (type == AggregatorType::histogram) return value.substr(0, value.rfind('\t'));
  return type == AggregatorType::unique ? std::optional(value) : std::nullopt;
}

std::unique_ptr<TaskStep> start_aggregate(TaskAttempt& task, const Program& program,
                                          PairSink& next) {
  return std::make_unique<AggregateStep>(task, program.role == "combiner", next);
}

}  // namespace rankfold::detail::streaming
