// The steps that seek a set of hashes in each document: lines that many documents have, and a test
// set's n-grams.
//
// Each is a semi join behind a Bloom filter. Only the hashes that pass the filter are looked up in
// the set, which may therefore be larger than memory.

#include "rankfold/engine/bloom_filter.h"
#include "rankfold/table/corpus/document_rows.h"
#include "rankfold/text/ngram_hasher.h"
#include "rankfold/text/public/words.h"

namespace rankfold::detail {
namespace {

// By a document's position, some of its items that are in the set: their numbers, of 4 bytes each.
using FoundItems = Dataset<std::uint64_t, std::string>;

// Collects the items of one document after another that may be in a set.
class CandidateItems {
 public:
  CandidateItems(Engine& engine, const HashSet& set, std::size_t key_bytes)
      : words_(engine.pool,
               std::min(std::max<std::size_t>(set.size() / 3, kib),
                        engine.pool.share(shares::key_filters) / sizeof(std::uint64_t))),
        filter_(words_.span()),
        key_bytes_(key_bytes) {
    set.for_each(
        [this](const std::string& key, Nothing) { filter_.add(load<std::uint64_t>(key.data())); });
    engine.comm.bitwise_or(words_.span());
  }

  const BloomFilter& filter() const { return filter_; }

  // A document's items go into several pairs if it has very many.
  template <class Emit>
  void add(std::uint64_t position, std::uint32_t number, const char* key, Emit& emit) {
    items_.append(bytes_of(&number)).append(key, key_bytes_);
    if (items_.size() >= 32 * kib) flush(position, emit);
  }
  template <class Emit>
  void flush(std::uint64_t position, Emit& emit) {
    if (!items_.empty()) emit(position, items_);
    items_.clear();
  }

 private:
  Array<std::uint64_t> words_;
  BloomFilter filter_;
  std::size_t key_bytes_;
  std::string items_;
};

FoundItems those_in_set(const FoundItems& candidates, const HashSet& set, std::size_t key_bytes) {
  constexpr std::size_t number_bytes = sizeof(std::uint32_t);
  const std::size_t step = number_bytes + key_bytes;
  const auto ask = [&](std::uint64_t, const std::string& items, auto& want) {
    for (std::size_t at = 0; at < items.size(); at += step)
      want(std::string_view(items).substr(at + number_bytes, key_bytes));
  };
  std::string numbers;
  const auto keep = [&](std::uint64_t position, const std::string& items, const auto& found,
                        auto& emit) {
    numbers.clear();
    for (std::size_t i = 0; i < found.size(); ++i) {
      if (found[i]) numbers.append(items, i * step, number_bytes);
    }
    if (!numbers.empty()) emit(position, numbers);
  };
  return candidates.look_up<std::uint64_t, std::string>(set, ask, keep);
}

class RepeatedLinesOperator final : public ComparingOperator {
 public:
  RepeatedLinesOperator(PlanContext& context, const PlanNode& node)
      : ComparingOperator(context, node) {
    const HashSet repeated = find_repeated_lines();
    const FoundItems candidates = with_documents([&](const Source<DocumentView>& documents) {
      CandidateItems lines(context.engine, repeated, key_bytes);
      const bool has_any = repeated.size() > 0;
      return documents.map<std::uint64_t, std::string>([&](const DocumentView& document,
                                                           auto& emit) {
        for_each_key(has_any ? document.text : "", [&](std::uint32_t number, const LineKey& key) {
          if (lines.filter().may_have(key[0]))
            lines.add(document.position, number, bytes_of(&key).data(), emit);
        });
        lines.flush(document.position, emit);
      });
    });
    set_findings(those_in_set(candidates, repeated, key_bytes));
  }

 private:
  // With 96 bits, no line among a trillion is removed by chance.
  static constexpr std::size_t key_bytes = 12;
  using LineKey = std::array<std::uint64_t, 2>;

  // Lines are compared without the white space at their ends, and blank ones stay.
  template <class Visit>
  static void for_each_key(std::string_view text, Visit visit) {
    std::uint32_t number = 0;
    for_each_line(text, [&](std::string_view line) {
      line = without_white_space(line);
      if (!line.empty()) visit(number, long_hash(line));
      ++number;
    });
  }

  HashSet find_repeated_lines() {
    std::vector<LineKey> keys;
    const auto keep_distinct = [&] {
      std::ranges::sort(keys);
      keys.erase(std::unique(keys.begin(), keys.end()), keys.end());
    };
    const auto count_once = [&](const DocumentView& document, auto& emit) {
      keys.clear();
      std::size_t most = 64 * kib;
      for_each_key(document.text, [&](std::uint32_t, const LineKey& key) {
        keys.push_back(key);
        if (keys.size() < most) return;
        keep_distinct();
        most = std::max(most, 2 * keys.size());
      });
      keep_distinct();
      for (const LineKey& key : keys) emit(bytes_of(&key).substr(0, key_bytes), 1);
    };
    const std::uint64_t fewest = node_.request->repeated_lines.value();
    return with_documents([&](const Source<DocumentView>& documents) {
             return documents.map_reduce<std::string, std::uint64_t>(count_once, std::plus{});
           })
        .filter([&](const std::string&, std::uint64_t documents) { return documents >= fewest; })
        .map_values([](std::uint64_t) { return Nothing{}; });
  }

  void change(const Batch& batch, PlacedValues& found, VisitBatch visit) override {
    VerdictEditor verdicts(batch, node_);
    for (std::size_t row = 0; row < batch.rows; ++row) {
      is_repeated_.clear();
      found.next([&](std::uint64_t, std::string_view value) {
        for_each_item<std::uint32_t>(decode_value<std::string>(value), [&](std::size_t number) {
          if (number >= is_repeated_.size()) is_repeated_.resize(number + 1);
          is_repeated_[number] = true;
        });
      });
      if (is_repeated_.empty()) continue;
      const Batch one = batch.taken(std::array{static_cast<std::uint32_t>(row)},
                                    {node_.text, node_.verdicts.value().new_text});
      const ColumnPtr text = current_texts(one, node_, context_.plan.columns);
      const std::string_view rest = without_repeated_lines(text->texts()[0]);
      without_white_space(rest).empty() ? verdicts.remove(row, removed_by_repeated_lines)
                                        : verdicts.rewrite(row, rest);
    }
    visit(verdicts.finish());
  }

  // The text ends in a line end only if it did.
  std::string_view without_repeated_lines(std::string_view text) {
    kept_.clear();
    std::size_t number = 0;
    std::size_t end_of_last_line = 0;
    for_each_line(text, [&](std::string_view line) {
      if (++number <= is_repeated_.size() && is_repeated_[number - 1]) return;
      end_of_last_line = kept_.size() + line.size();
      kept_.append(line);
      kept_.append(line_end_after(line, text));
    });
    return is_line_end(text.back()) ? kept_.view() : kept_.view().substr(0, end_of_last_line);
  }

  std::vector<bool> is_repeated_;
  Bytes kept_;
};

class OverlapOperator final : public ComparingOperator {
 public:
  OverlapOperator(PlanContext& context, const PlanNode& node) : ComparingOperator(context, node) {
    reason_ = removed_by_overlap;
    const HashSet& of_tests = node_.request->test_ngrams.value();
    NgramHasher hasher(node_.request->words_in_test_ngram);
    const FoundItems candidates = with_documents([&](const Source<DocumentView>& documents) {
      CandidateItems ngrams(context.engine, of_tests, sizeof(std::uint64_t));
      std::array<std::uint64_t, 256> recent{};  // so that a text that repeats itself sends little
      return documents.map<std::uint64_t, std::string>(
          [&](const DocumentView& document, auto& emit) {
            bool is_first = true;
            hasher.hash(document.text, [&](std::span<const std::uint64_t> hashes) {
              const BloomFilter filter = ngrams.filter();
              for (const std::uint64_t hash : hashes) filter.prefetch(hash);
              for (const std::uint64_t& hash : hashes) {
                if (!filter.may_have(hash)) continue;
                if (std::exchange(is_first, false)) recent.fill(~hash);
                if (std::exchange(recent[hash % recent.size()], hash) != hash)
                  ngrams.add(document.position, 0, bytes_of(&hash).data(), emit);
              }
            });
            ngrams.flush(document.position, emit);
          });
    });
    set_findings(those_in_set(candidates, of_tests, sizeof(std::uint64_t)));
  }
};

}  // namespace

OperatorPtr open_repeated_lines(PlanContext& context, const PlanNode& node) {
  return std::make_unique<RepeatedLinesOperator>(context, node);
}

OperatorPtr open_overlap(PlanContext& context, const PlanNode& node) {
  return std::make_unique<OverlapOperator>(context, node);
}

}  // namespace rankfold::detail
