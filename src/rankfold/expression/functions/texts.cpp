// Functions of text. Places and lengths count Unicode characters.

#include <fmt/format.h>
#include <openssl/evp.h>

#include <cstring>

#include "rankfold/base/public/sizes.h"
#include "rankfold/base/public/strings.h"
#include "rankfold/columns/nested.h"
#include "rankfold/columns/text/json_text.h"
#include "rankfold/expression/functions/kernels.h"
#include "rankfold/expression/functions/recent_results.h"
#include "rankfold/expression/functions/row_wise.h"
#include "rankfold/text/analyzer.h"
#include "rankfold/text/public/words.h"
#include "rankfold/text/scan.h"
#include "rankfold/text/unicode.h"

namespace rankfold::detail {
namespace {

// Its characters from `first` up to `end`, which may lie outside it.
std::string_view characters_of(std::string_view text, Int128 first, Int128 end) {
  const auto within = [&](Int128 place) {
    return static_cast<std::size_t>(std::clamp<Int128>(place, 0, text.size()));
  };
  const std::size_t count = within(end) - std::min(within(first), within(end));
  text.remove_prefix(bytes_of_characters(text, within(first)));
  return text.substr(0, count >= text.size() ? count : bytes_of_characters(text, count));
}

// Takes the next part from `rest`, and returns whether more follow. Without a separator, parts are
// characters.
bool take_part(std::string_view& rest, std::string_view separator, std::string_view& part) {
  const std::size_t at =
      separator.empty() ? bytes_of_characters(rest, 1) : find_text(rest, separator);
  part = rest.substr(0, at);
  if (at >= rest.size()) return false;
  rest.remove_prefix(at + separator.size());
  return true;
}

template <class IsTrimmed>
std::string_view trimmed_at(char side, std::string_view text, IsTrimmed is_trimmed) {
  for (std::string_view rest = text; side != 'r' && !rest.empty() && is_trimmed(take_first(rest));)
    text = rest;
  for (std::string_view rest = text; side != 'l' && !rest.empty() && is_trimmed(take_last(rest));)
    text = rest;
  return text;
}

}  // namespace

std::size_t find_text(std::string_view text, std::string_view part) {
  if (part.empty() || part.size() > text.size()) return part.empty() ? 0 : npos;
  // Candidates have the part's first byte and its last, and are found 16 at a time.
  const std::size_t places = text.size() - part.size() + 1;
  for (std::size_t at = 0; at < places; at += 16) {
    const std::size_t count = std::min<std::size_t>(places - at, 16);
    const auto has_byte = [&](std::size_t offset) {
      const char* const start = text.data() + at + offset;
      return (count == 16 ? load<SixteenBytes>(start)
                          : std::bit_cast<SixteenBytes>(load_short({start, count}))) ==
             static_cast<unsigned char>(part[offset]);
    };
    unsigned candidates =
        bits_set_in(has_byte(0) & has_byte(part.size() - 1)) & ((1U << count) - 1);
    for (; candidates != 0; candidates &= candidates - 1) {
      const std::size_t place = at + static_cast<std::size_t>(std::countr_zero(candidates));
      if (part.size() <= 2 || text.substr(place).starts_with(part)) return place;
    }
  }
  return npos;
}

std::string_view substring_of(std::string_view text, std::int64_t start, std::int64_t count) {
  const Int128 first = start < 0 ? Int128{count_characters(text)} + start : Int128{start} - 1;
  return characters_of(text, first + std::min<std::int64_t>(count, 0),
                       first + std::max<std::int64_t>(count, 0));
}

std::string_view left_of(std::string_view text, std::int64_t count) {
  return characters_of(text, 0, count < 0 ? Int128{count_characters(text)} + count : count);
}

std::string_view part_of(std::string_view text, std::string_view separator, std::int64_t number) {
  std::string_view part;
  if (number < 0) {
    number += 2;
    for (std::string_view rest = text; take_part(rest, separator, part);) ++number;
  }
  for (bool has_more = true; number > 0 && has_more;) {
    has_more = take_part(text, separator, part);
    if (--number == 0) return part;
  }
  return "";
}

void append_parts(Bytes& out, std::string_view text, std::string_view separator) {
  ListWriter list(out);
  if (separator.size() == 1) {  // no search then waits for the one before
    const char mark = separator[0];
    const char* start = text.data();
    for_each_byte_of(text, {mark, mark, mark, mark}, [&](const char* at) {
      list.add_text({std::exchange(start, at + 1), at});
    });
    return list.add_text({start, text.data() + text.size()});
  }
  std::string_view part;
  while (take_part(text, separator, part)) list.add_text(part);
  list.add_text(part);
}

void append_replaced(Bytes& out, std::string_view text, std::string_view from,
                     std::string_view to) {
  std::string_view part = text;
  while (!from.empty() && take_part(text, from, part)) {
    out.append(part);
    out.append(to);
    check_text_bytes(out.size(), 1);
  }
  out.append(part);
}

Kernel case_kernel(const Expr& call) {
  return row_wise([is_lower = call.function == "lower", changed = std::string()](
                      Bytes& out, std::string_view text) mutable {
    char* const to = out.room(text.size());
    const unsigned char first = is_lower ? 'A' : 'a';
    for (std::size_t at = 0;; at += 16) {
      if (at >= text.size()) return out.end_at(to + text.size());
      const std::string_view some = text.substr(at, 16);
      const auto bytes = std::bit_cast<SixteenBytes>(load_short(some));
      if (first_set_in(bytes > 127) < some.size()) break;
      store(to + at, bytes ^ (std::bit_cast<SixteenBytes>(bytes - first < 26) & 0x20));
    }
    require_utf8(text);
    is_lower ? lower_case(text, changed) : upper_case(text, changed);
    out.append(changed);
  });
}

Kernel trim_kernel(const Expr& call) {
  const char side = call.function[0];
  if (call.arguments.size() == 1)
    return row_wise(
        [side](std::string_view text) { return trimmed_at(side, text, is_space_separator); });
  return row_wise([side](std::string_view text, std::string_view characters) {
    return trimmed_at(side, text, [&](char32_t one) {
      std::string_view rest = characters;
      while (!rest.empty()) {
        if (take_first(rest) == one) return true;
      }
      return false;
    });
  });
}

Kernel pad_kernel(const Expr& call) {
  return row_wise([is_left = call.function == "lpad"](Bytes& out, std::string_view text,
                                                      std::int64_t length, std::string_view fill) {
    if (length > std::int64_t{16 * mib})
      throw BadRecord("text can be padded to 16,777,216 characters");
    text = characters_of(text, 0, length);
    std::int64_t missing = length - static_cast<std::int64_t>(count_characters(text));
    const auto step = static_cast<std::int64_t>(count_characters(fill));
    if (missing > 0 && step == 0) throw BadRecord("text cannot be padded with ''");
    if (!is_left) out.append(text);
    for (; missing > 0; missing -= step)
      out.append(missing >= step ? fill : characters_of(fill, 0, missing));
    if (is_left) out.append(text);
  });
}

Kernel concat_kernel(const Expr& call) {
  return [first = call.function == "concat_ws" ? 1U : 0U](KernelArguments arguments, RowFaults&) {
    const std::size_t rows = rows_of(arguments);
    const auto at = [](const ColumnPtr& column, std::size_t row) {
      return column->size() == 1 ? 0 : row;
    };
    TextBuilder results(rows);
    for (std::size_t row = 0; row < rows; ++row) {
      if (first > 0 && arguments[0]->is_null(at(arguments[0], row))) {
        results.add_null();
        continue;
      }
      results.add_written([&](Bytes& out) {
        std::string_view separator;
        for (const ColumnPtr& part : arguments.subspan(first)) {
          if (part->is_null(at(part, row))) continue;
          out.append(separator);
          out.append(part->texts()[at(part, row)]);
          check_text_bytes(out.size(), rows);
          if (first > 0) separator = arguments[0]->texts()[at(arguments[0], row)];
        }
      });
    }
    return results.finish();
  };
}

Kernel md5_kernel(const Expr& /*call*/) {
  const std::shared_ptr<EVP_MD> md5(EVP_MD_fetch(nullptr, "MD5", nullptr), EVP_MD_free);
  return row_wise([md5](Bytes& out, std::string_view text) {
    std::array<unsigned char, 16> digest{};
    if (EVP_Digest(text.data(), text.size(), digest.data(), nullptr, md5.get(), nullptr) != 1)
      throw Error("this machine's OpenSSL does not allow MD5");
    for (const unsigned byte : digest) {
      out.push_back("0123456789abcdef"[byte / 16]);
      out.push_back("0123456789abcdef"[byte % 16]);
    }
  });
}

Kernel words_kernel(const Expr& /*call*/) {
  const auto analyzer =
      std::make_shared<Analyzer>(Analysis{.tokens = Tokens::words}, std::vector<std::string>(), 0);
  return row_wise([analyzer, terms = std::string()](Bytes& out, std::string_view text) mutable {
    require_utf8(text);
    terms.clear();
    for_each_word(text, [&](std::string_view run) { analyzer->analyze(run, terms); });
    ListWriter list(out);
    for_each_word(terms, [&](std::string_view word) { list.add_text(word); });
  });
}

Kernel stem_kernel(const Expr& call) {
  return memoized(call, [stemmer = make_stemmer(std::string(call.arguments[1].text()))](
                            Bytes& out, std::string_view word) {
    require_utf8(word);
    out.append(stemmer(std::string(word)));
  });
}

}  // namespace rankfold::detail
