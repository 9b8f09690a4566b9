#pragma once

#include <charconv>

#include "rankfold/base/public/bytes.h"
#include "rankfold/encoding/field_visitor.h"
#include "rankfold/encoding/public/exact_sum.h"

namespace rankfold {

// A floating-point number gets the fewest digits that read back exactly.
void append_number(Bytes& out, double number);
void append_number(Bytes& out, float number);

template <std::integral Integer>
void append_number(Bytes& out, Integer number) {
  constexpr std::size_t longest = 20;
  char* to = out.room(longest);
  out.end_at(std::to_chars(to, to + longest, +number).ptr);
}

// Writes every number and string in a value as a field, each followed by a tab.
class TsvWriter : public Archive<TsvWriter, true> {
 public:
  explicit TsvWriter(Bytes& out) : out_(out) {}

  template <class T>
  void visit(const T& value) {
    if constexpr (std::is_enum_v<T>) {
      visit(static_cast<std::underlying_type_t<T>>(value));
    } else if constexpr (std::same_as<T, char>) {
      visit(std::string_view(&value, 1));
    } else if constexpr (std::is_arithmetic_v<T>) {
      append_number(out_, value);
      out_.push_back('\t');
    } else if constexpr (std::same_as<T, ExactSum>) {
      visit(value.value());
    } else if constexpr (Text<T>) {
      write_text(value);
      out_.push_back('\t');
    } else if constexpr (is_instance<T, std::optional>) {
      value ? visit(*value) : out_.push_back('\t');
    } else if constexpr (Container<T>) {
      for (const typename T::value_type& element : value) visit(element);
    } else {
      visit_members(value);
    }
  }

 private:
  void write_text(std::string_view text) {
    char* to = out_.room(2 * text.size());
    for (const char c : text) {
      if (c == '\t' || c == '\n' || c == '\r') [[unlikely]] {
        *to++ = '\\';
        *to++ = "tn..r"[c - '\t'];
      } else {
        *to++ = c;
      }
    }
    out_.end_at(to);
  }

  Bytes& out_;
};

template <class... Fields>
void append_tsv_line(Bytes& out, const Fields&... fields) {
  const std::size_t start = out.size();
  TsvWriter writer(out);
  (writer.visit(fields), ...);
  if (out.size() > start) out.truncate(out.size() - 1);
  out.push_back('\n');
}

}  // namespace rankfold
