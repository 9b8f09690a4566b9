// A shard owns the lines that start in it, so it skips a part of one and reads past its end.

#include "rankfold/formats/lines.h"

#include <cstring>

#include "rankfold/base/public/strings.h"

namespace rankfold::detail {
namespace {

bool is_cut(char c, Cut cut) { return cut == Cut::lines ? is_line_end(c) : is_space(c); }

// The length of `text` through the first cut at or after `from`; 0 if more text must decide.
std::size_t through_first_cut(std::string_view text, std::size_t from, Cut cut) {
  for (std::size_t at = from; at < text.size(); ++at) {
    if (!is_cut(text[at], cut)) continue;
    if (text[at] != '\r') return at + 1;
    if (at + 1 == text.size()) return 0;
    return text[at + 1] == '\n' ? at + 2 : at + 1;
  }
  return 0;
}

// The length of `text` through its last `byte`, or `least` if that is more.
std::size_t through_last(char byte, std::string_view text, std::size_t least) {
  if (least == text.size()) return least;
  const auto* const at = static_cast<const char*>(memrchr(&text[least], byte, text.size() - least));
  return at == nullptr ? least : static_cast<std::size_t>(at + 1 - text.data());
}

}  // namespace

std::size_t through_last_cut(std::string_view text, Cut cut) {
  if (text.ends_with('\r')) text.remove_suffix(1);
  if (cut == Cut::lines) return through_last('\r', text, through_last('\n', text, 0));
  while (!text.empty() && !is_space(text.back())) text.remove_suffix(1);
  return text.size();
}

bool skip_to_start(ShardReader& shard, Cut cut) {
  if (shard.begin() > shard.origin()) {
    shard.skip_to(shard.begin() - 1);
    while (shard.offset() < shard.end()) {
      const std::string_view view = shard.view();
      if (const std::size_t length = through_first_cut(view, 0, cut); length > 0) {
        shard.consume(length);
        break;
      }
      shard.consume(view.size() - (view.ends_with('\r') ? 1 : 0));
      if (!shard.fill()) return false;
    }
  }
  return shard.offset() < shard.end();
}

void for_each_block(ShardReader& shard, Cut cut, FunctionRef<void(std::string_view)> visit) {
  while (shard.offset() < shard.end()) {
    const std::string_view view = shard.view();
    const std::uint64_t owned = shard.end() - shard.offset();
    std::size_t length = owned <= view.size() ? through_first_cut(view, owned - 1, cut) : 0;
    if (length == 0) length = through_last_cut(view, cut);
    if (length > 0) {
      visit(view.substr(0, length));
      shard.consume(length);
      if (shard.offset() >= shard.end()) return;
    }
    if (!shard.fill()) {
      if (!shard.view().empty()) visit(shard.view());
      shard.consume(shard.view().size());
      return;
    }
  }
}

void read_text_blocks(ShardReader& shard, Cut cut, FunctionRef<void(std::string_view)> visit) {
  if (!skip_to_start(shard, cut)) return;
  bool line_open = false;
  for_each_block(shard, cut, [&](std::string_view block) {
    shard.records += count_line_ends(block);
    line_open = !is_line_end(block.back());
    visit(block);
  });
  if (line_open && shard.is_at_stream_end()) ++shard.records;
}

std::vector<std::string_view> first_lines(const ShardReader& shard, std::size_t most) {
  std::vector<std::string_view> lines;
  std::string_view rest = shard.head();
  while (!rest.empty() && lines.size() < most) {
    const auto length =
        static_cast<std::size_t>(std::ranges::find_if(rest, is_line_end) - rest.begin());
    if (length == rest.size() && !shard.head_is_all() && !lines.empty()) break;
    if (!trim(rest.substr(0, length)).empty()) lines.push_back(rest.substr(0, length));
    rest.remove_prefix(std::min(length + 1, rest.size()));
  }
  return lines;
}

bool most_lines(const ShardReader& shard, FunctionRef<bool(std::string_view)> test) {
  const auto lines = first_lines(shard, 20);
  return !lines.empty() && 2 * std::ranges::count_if(lines, test) >= std::ssize(lines);
}

}  // namespace rankfold::detail
