// Hadoop's KeyFieldBasedPartitioner and KeyFieldBasedComparator. The comparator becomes a
// normalized key, so that the engine's sort on bytes gives Hadoop's order.

#include "rankfold/streaming/io/key_fields.h"

#include <unicode/unistr.h>

#include "rankfold/base/public/integers.h"
#include "rankfold/base/public/sizes.h"
#include "rankfold/base/public/strings.h"
#include "rankfold/encoding/key_codec.h"
#include "rankfold/encoding/public/storable.h"
#include "rankfold/text/public/words.h"
#include "rankfold/text/scan.h"

namespace rankfold::detail::streaming {
namespace {

std::string_view take_digits(std::string_view& text) {
  const std::string_view digits = text.substr(0, text.find_first_not_of("0123456789"));
  text.remove_prefix(digits.size());
  return digits;
}

bool take_char(std::string_view& text, char c) {
  if (!text.starts_with(c)) return false;
  text.remove_prefix(1);
  return true;
}

// Exact for any number of digits. What is no number counts as zero. Of equal numbers, Hadoop
// compares the signed byte that ends them, and the end of the text stands among the digits. After a
// point it compares all that follows, which tells 10.0.0.1 from 10.0.0.2.
void append_numeric_order(Bytes& out, std::string_view text, std::string_view separator) {
  const char at_end = text.empty() ? '\0' : '0';
  const bool negative = take_char(text, '-');
  while (take_char(text, '0')) {
  }
  const std::string_view whole = take_digits(text);
  const std::string_view from_point =
      text.starts_with('.') ? text.substr(0, text.find(separator)) : "";
  std::string_view fraction = take_char(text, '.') ? take_digits(text) : "";
  while (fraction.ends_with('0')) fraction.remove_suffix(1);
  const auto stop = static_cast<std::int8_t>(text.empty() ? at_end : text.front());
  const bool goes_on = !text.empty() && !text.starts_with(separator);
  const std::tuple magnitude(whole.size(), whole, fraction, stop, goes_on ? from_point : "");
  if (negative && !(whole.empty() && fraction.empty())) {
    KeyWriter(out).visit(std::pair(false, Descending{magnitude}));
  } else {
    KeyWriter(out).visit(std::pair(true, magnitude));
  }
}

void reverse_order(Bytes& out, std::size_t start) {
  std::for_each(out.data() + start, out.data() + out.size(),
                [](char& c) { c = static_cast<char>(~c); });
}

}  // namespace

KeyFields::KeyFields(std::string_view options, std::string separator)
    : separator_(std::move(separator)) {
  KeyRange global;
  bool range_follows = false;
  for_each_word(options, [&](std::string_view word) {
    if (range_follows) {
      ranges_.push_back(parse_range(word));
    } else if (word.starts_with("-k") && word != "-k") {
      ranges_.push_back(parse_range(word.substr(2)));
    }
    range_follows = word == "-k";
    global.numeric |= word == "-n" || word == "-nr";  // Hadoop ignores "-rn"
    global.reverse |= word == "-r" || word == "-nr";
  });
  for (KeyRange& range : ranges_) {
    if (!range.numeric && !range.reverse)
      range = {range.begin, range.end, global.numeric, global.reverse};
  }
  if (ranges_.empty() && !trim(options).empty()) ranges_.push_back(global);
}

KeyFields::KeyRange KeyFields::parse_range(std::string_view text) {
  const std::string_view given = text;
  KeyRange range;
  bool valid = true;
  const auto number = [&] {
    const auto value = parse_exactly<std::uint32_t>(take_digits(text));
    valid &= value.has_value();
    return value.value_or(0);
  };
  const auto read_position = [&](KeyPosition& position) {
    position.field = number();
    if (take_char(text, '.')) position.byte = number();
    for (; text.starts_with('n') || text.starts_with('r'); text.remove_prefix(1))
      (text[0] == 'n' ? range.numeric : range.reverse) = true;
  };
  read_position(range.begin);
  if (take_char(text, ',')) read_position(range.end);
  if (!valid || !text.empty() || range.begin.byte == 0) {
    throw UsageError("the key range " + excerpt(given) +
                     " is not of the form f[.c][nr][,f[.c][nr]]");
  }
  return range;
}

std::optional<std::string_view> KeyFields::select(std::string_view key,
                                                  const KeyRange& range) const {
  const auto start_of = [&](std::size_t field) {
    std::size_t at = 0;
    for (; field > 1; --field) {
      at = key.find(separator_, at);
      if (at == npos) return npos;
      at += separator_.size();
    }
    return at;
  };
  std::size_t begin = start_of(range.begin.field);
  if (begin == npos || begin + range.begin.byte > key.size()) return std::nullopt;
  begin += range.begin.byte - 1;
  std::size_t end = range.end.field == 0 ? npos : start_of(range.end.field);
  if (end != npos) end = range.end.byte == 0 ? key.find(separator_, end) : end + range.end.byte;
  return key.substr(begin, std::max(begin, end) - begin);
}

std::uint32_t KeyFields::hash(std::string_view key) const {
  std::uint32_t hash = 0;
  if (ranges_.empty()) {
    for (const char16_t unit : to_utf16(key)) hash = 31 * hash + unit;
  }
  for (const KeyRange& range : ranges_) hash = java_hash(select(key, range).value_or(""), hash);
  return hash;
}

void KeyFields::append_order(Bytes& out, std::string_view key) const {
  if (ranges_.empty()) KeyWriter(out).visit(key);
  for (const KeyRange& range : ranges_) {
    const std::size_t start = out.size();
    const auto field = select(key, range);
    out.push_back(field ? 1 : 0);
    if (field)
      range.numeric ? append_numeric_order(out, *field, separator_) : KeyWriter(out).visit(*field);
    if (range.reverse) reverse_order(out, start);
  }
  // Where Hadoop sees one key, as in Ann and Al or 1 and 1.0, keys with equal bytes stay together.
  for (const KeyRange& range : ranges_) {
    if (!range.numeric) continue;
    const std::size_t start = out.size();
    const std::string_view text = select(key, range).value_or("");
    const std::string_view first = text.substr(0, text.find(separator_));
    KeyWriter(out).visit(first.find('.') == npos ? first : text);
    if (range.reverse) reverse_order(out, start);
  }
}

std::u16string to_utf16(std::string_view text) {
  const auto units = icu::UnicodeString::fromUTF8({text.data(), narrow<std::int32_t>(text.size())});
  return {units.getBuffer(), static_cast<std::size_t>(units.length())};
}

}  // namespace rankfold::detail::streaming
