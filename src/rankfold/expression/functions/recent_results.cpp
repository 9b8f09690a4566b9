#include "rankfold/expression/functions/recent_results.h"

#include <algorithm>
#include <atomic>

#include "rankfold/base/public/hash.h"

namespace rankfold::detail {
namespace {

struct alignas(128) RecentResult {
  std::uint64_t call;
  std::uint8_t text_size;
  std::uint8_t result_size;
  std::array<char, 118> bytes;  // of the text, and then of its result
};

RecentResult& entry_for(std::uint64_t call, std::string_view text) {
  constexpr std::size_t entries = 1 << 15;
  thread_local std::vector<RecentResult> cache(entries);
  return cache[(hash_bytes(text) + call) % entries];
}

}  // namespace

RecentResults::RecentResults(const Expr& call) {
  static std::atomic<std::uint64_t> calls = 0;
  if (std::ranges::all_of(std::span(call.arguments).subspan(1), &Expr::is_constant))
    call_ = ++calls;
}

void RecentResults::prefetch(const Column& texts) const {
  if (call_ == 0) return;
  for (const std::string_view text : texts.texts()) {
    if (text.size() > sizeof RecentResult::bytes) continue;
    const RecentResult& entry = entry_for(call_, text);
    __builtin_prefetch(&entry);
    __builtin_prefetch(&entry.bytes[std::min(2 * text.size(), entry.bytes.size() - 1)]);
  }
}

void RecentResults::append(Bytes& out, std::string_view text,
                           FunctionRef<void()> append_anew) const {
  if (call_ == 0 || text.size() > sizeof RecentResult::bytes) return append_anew();
  RecentResult& entry = entry_for(call_, text);
  char* const kept = entry.bytes.data();
  if (entry.call == call_ && std::string_view(kept, entry.text_size) == text)
    return out.append({kept + text.size(), entry.result_size});

  const std::size_t start = out.size();
  append_anew();
  const std::string_view result = out.view().substr(start);
  if (text.size() + result.size() > entry.bytes.size()) return;
  entry.call = call_;
  entry.text_size = static_cast<std::uint8_t>(text.copy(kept, text.size()));
  entry.result_size = static_cast<std::uint8_t>(result.copy(kept + text.size(), result.size()));
}

}  // namespace rankfold::detail
