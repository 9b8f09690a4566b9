// Abstracts of MEDLINE articles in JSON, through simdjson.

#include "rankfold/formats/documents/medline.h"

#include <fmt/format.h>
#include <simdjson.h>

#include "rankfold/base/public/strings.h"
#include "rankfold/formats/json/json_batch.h"
#include "rankfold/text/unicode.h"

namespace rankfold::detail {
namespace {

using simdjson::dom::array;
using simdjson::dom::element;
using simdjson::dom::object;

template <class T>
std::optional<T> as(element value) {
  T typed{};
  return value.get(typed) == simdjson::SUCCESS ? std::optional(typed) : std::nullopt;
}

void append_passages(element value, std::string& text) {
  element inner;
  if (const auto string = as<std::string_view>(value); string && !string->empty()) {
    (text += text.empty() ? "" : " ") += *string;
  } else if (const auto items = as<array>(value)) {
    for (const element item : *items) append_passages(item, text);
  } else if (value.is_object() && value["#text"].get(inner) == simdjson::SUCCESS) {
    append_passages(inner, text);
  }
}

void append_members_named(element value, std::string_view name, std::string& text) {
  if (const auto items = as<array>(value)) {
    for (const element item : *items) append_members_named(item, name, text);
  } else if (const auto members = as<object>(value)) {
    for (const auto member : *members) {
      if (member.key.size() == name.size() && ascii_lower(member.key) == name)
        append_passages(member.value, text);
      if (member.key != "OtherAbstract") append_members_named(member.value, name, text);
    }
  }
}

// Text that was cut within an emoji has half of a surrogate pair, which becomes U+FFFD.
void append_whole_characters(std::string_view string, std::string& out) {
  const auto half_at = [&](std::size_t at, std::string_view second_digits) {
    const std::string start = ascii_lower(string.substr(std::min(at, string.size()), 6));
    return start.size() == 6 && start.starts_with("\\ud") && second_digits.find(start[3]) != npos;
  };
  while (!string.empty()) {
    std::size_t length = string[0] == '\\' ? 2 : string.find('\\');
    const bool is_pair = half_at(0, "89ab") && half_at(6, "cdef");
    const bool is_half = !is_pair && half_at(0, "89abcdef");
    if (is_pair || is_half) length = is_pair ? 12 : 6;
    out += is_half ? "\\ufffd" : string.substr(0, length);
    string.remove_prefix(std::min(length, string.size()));
  }
}

// Python writes NaN for a missing number, Infinity, and integers of any length. The parser takes
// none of them, so NaN becomes null and the others strings.
std::string with_plain_numbers(std::string_view text) {
  std::string plain;
  while (!text.empty()) {
    std::size_t length = 1;
    if (text[0] == '"') {
      while (length < text.size() && text[length] != '"') length += text[length] == '\\' ? 2U : 1U;
      ++length;
    } else {
      length = std::max<std::size_t>(1, text.find_first_of("\"{}[]:, \t\r\n"));
    }
    const std::string_view token = text.substr(0, length);
    const std::string_view magnitude = token.substr(token.starts_with('-') ? 1 : 0);
    if (magnitude == "Infinity" || (magnitude.size() > 18 && all_digits(magnitude))) {
      plain += fmt::format("\"{}\"", token);
    } else {
      token.starts_with('"') ? append_whole_characters(token, plain)
                             : void(plain += token == "NaN" ? "null" : token);
    }
    text.remove_prefix(token.size());
  }
  return plain;
}

}  // namespace

struct MedlineArticle::ParsedJson {
  simdjson::dom::parser parser;
  std::string padded;
  element root;
};

MedlineArticle::MedlineArticle(ShardReader& shard)
    : shard_(shard), parsed_(std::make_unique<ParsedJson>()) {}
MedlineArticle::~MedlineArticle() = default;

void MedlineArticle::parse(std::string_view text) {
  check_json_size(shard_, text);
  const auto error_in = [this](std::string_view json) {
    // The parser reads past the end, and minds nothing of what is there.
    const std::string_view view = shard_.view();
    if (std::less_equal{}(view.data(), json.data()) &&
        std::less_equal{}(json.data() + json.size() + simdjson::SIMDJSON_PADDING,
                          view.data() + view.size()))
      return parsed_->parser.parse(json.data(), json.size(), false).get(parsed_->root);
    parsed_->padded.reserve(json.size() + simdjson::SIMDJSON_PADDING);
    parsed_->padded.assign(json).append(simdjson::SIMDJSON_PADDING, ' ');
    return parsed_->parser.parse(parsed_->padded.data(), json.size(), false).get(parsed_->root);
  };
  simdjson::error_code error = error_in(text);
  if (error != simdjson::SUCCESS) error = error_in(with_plain_numbers(text));
  if (error == simdjson::SUCCESS) return;
  if (error == simdjson::MEMALLOC) throw std::bad_alloc();
  require_utf8(text);
  throw BadRecord(explain_bad_json(text));
}

void MedlineArticle::abstract(std::string& text) const {
  text.clear();
  for (const char* name : {"abstracttext", "abstract", "ab"}) {
    if (text.empty()) append_members_named(parsed_->root, name, text);
  }
}

}  // namespace rankfold::detail
