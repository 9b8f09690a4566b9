// Chooses the splitters of a sample sort by oversampling. The sample is itself sorted across the
// ranks, which costs extra collectives but keeps rank 0 from holding 256 P keys.

#include "rankfold/engine/sort/splitters.h"

#include <algorithm>

#include "rankfold/base/public/hash.h"
#include "rankfold/base/public/integers.h"
#include "rankfold/base/public/strings.h"
#include "rankfold/comm/via_root.h"
#include "rankfold/encoding/key_codec.h"
#include "rankfold/engine/shuffle.h"
#include "rankfold/engine/sort/sorter.h"
#include "rankfold/memory/shares.h"

namespace rankfold::detail {
namespace {

// With 256, the fullest of 10,000 ranks gets about 1.3 times the mean.
constexpr std::uint64_t samples_for_each_rank = 256;
constexpr std::uint64_t samples_for_each_coarse_one = 32;

struct SampledPlace {
  bool may_part;
  std::uint32_t group_bytes;
  std::uint64_t number;

  template <class Archive>
  void serialize(Archive& archive, unsigned /*version*/) {
    archive& may_part& group_bytes& number;
  }
};

// One record from each chunk of so many bytes. Ranks with like keys must not pick like places.
void take_sample(LocalPairs& records, TogetherRule together, std::size_t longest,
                 LocalPairs& sample) {
  Comm& comm = records.engine().comm;
  const std::uint64_t step = comm.sum(records.bytes()) / (samples_for_each_rank * comm.ranks()) + 1;
  const auto place_in = [&](std::uint64_t chunk) {
    const std::array seed{chunk, static_cast<std::uint64_t>(comm.rank())};
    return chunk * step + hash_bytes(bytes_of(&seed)) % step;
  };
  std::uint64_t chunk = 0;
  std::uint64_t next = place_in(chunk);
  std::uint64_t passed = 0;
  std::uint64_t number = 0;
  Observer no_observer;
  sample.start_own_segment();
  records.scan(Spool::Reader::keep, no_observer, [&](const EncodedPair& record) {
    for (passed += record.whole.size(); next < passed; next = place_in(++chunk)) {
      const Together rule = together(record.key);
      const std::string_view key = record.key.substr(0, rule.may_part ? npos : rule.key_bytes);
      sample.add<SampledPlace>(key.substr(0, longest),
                               SampledPlace{rule.may_part && key.size() <= longest,
                                            narrow<std::uint32_t>(rule.key_bytes), number});
    }
    ++number;
  });
}

std::string common_start(LocalPairs& sample) {
  std::optional<std::string> own;
  const auto narrow_to = [](std::optional<std::string>& common, std::string_view key) {
    if (!common) common = key;
    common->erase(std::ranges::mismatch(*common, key).in1, common->end());
  };
  Observer no_observer;
  sample.scan(Spool::Reader::keep, no_observer, [&](const EncodedPair& record) {
    narrow_to(own, record.key.substr(0, decode_value<SampledPlace>(record.value).group_bytes));
  });
  Comm& comm = sample.engine().comm;
  const int first =
      static_cast<int>(comm.min(own ? static_cast<std::uint64_t>(comm.rank()) : UINT32_MAX));
  std::optional<std::string> common =
      fold_at_root(comm, comm.rank() == first ? *own : "",
                   [](const auto& all) { return std::ranges::max(all); });
  if (own) narrow_to(common, *own);
  return common->substr(0, comm.min(common->size()));
}

// Returns keys whose bytes sort as Splitters do.
std::unique_ptr<LocalPairs> as_sort_keys(LocalPairs& sample, std::size_t common,
                                         std::size_t longest) {
  auto keys = std::make_unique<LocalPairs>(sample.engine());
  const auto rank = static_cast<std::uint32_t>(sample.engine().comm.rank());
  Bytes encoded;
  sample.scan(Spool::Reader::drain, *keys, [&](const EncodedPair& record) {
    const auto place = decode_value<SampledPlace>(record.value);
    const std::string_view key = record.key.substr(common);
    const bool parts = place.may_part && key.size() <= longest;
    encoded.clear();
    KeyWriter(encoded).visit(
        parts ? std::tuple(key, rank, place.number)
              : std::tuple(key.substr(0, std::min(longest, place.group_bytes - common)), 0U,
                           std::uint64_t{0}));
    keys->add_raw(encoded.view(), "");
  });
  return keys;
}

// Good enough to share out the sample.
std::vector<std::string> coarse_splitters(LocalPairs& keys) {
  Comm& comm = keys.engine().comm;
  std::vector<std::string> offered;
  std::uint64_t count = hash_bytes(encode_value(comm.rank()));
  Observer no_observer;
  keys.scan(Spool::Reader::keep, no_observer, [&](const EncodedPair& record) {
    if (++count % samples_for_each_coarse_one == 0) offered.emplace_back(record.key);
  });
  return fold_at_root(comm, offered, [](const std::vector<std::vector<std::string>>& by_rank) {
    std::vector<std::string_view> all;
    for (const auto& of_rank : by_rank) all.insert(all.end(), of_rank.begin(), of_rank.end());
    std::ranges::sort(all);
    std::vector<std::string> chosen;
    for (std::size_t rank = 1; rank < by_rank.size() && !all.empty(); ++rank)
      chosen.emplace_back(all[rank * all.size() / by_rank.size()]);
    return chosen;
  });
}

// The keys that cut the sorted sample into equal parts, one after another as pairs.
std::string quantiles_of(LocalPairs& keys) {
  Engine& engine = keys.engine();
  Comm& comm = engine.comm;
  const std::uint64_t total = comm.sum(keys.count());
  Sorter sorter(engine, std::min(engine.pool.share(shares::sorter), mib));
  {
    const std::vector<std::string> coarse = coarse_splitters(keys);
    Shuffle shuffle(
        engine, [&](std::string_view arrived) { sorter.add_all(arrived); },
        Shuffle::Accounting::off);
    keys.scan(Spool::Reader::drain, shuffle, [&](const EncodedPair& record) {
      shuffle.add(
          static_cast<std::size_t>(std::ranges::upper_bound(coarse, record.key) - coarse.begin()),
          [&](Bytes& out) { out.append(record.whole); });
    });
    shuffle.finish();
  }
  Bytes own;
  std::uint64_t position = comm.sum_before(sorter.added());
  const auto parts_before = [&](std::uint64_t at) {
    return std::min(at * comm.ranks() / total, comm.ranks() - 1);
  };
  for (EncodedPair record; sorter.next(record); ++position) {
    for (std::uint64_t part = parts_before(position); part < parts_before(position + 1); ++part)
      own.append(record.whole);
  }
  return fold_at_root(comm, std::string(own.view()), [](const std::vector<std::string>& by_rank) {
    std::string all;
    for (const std::string& of_rank : by_rank) all += of_rank;
    return all;
  });
}

}  // namespace

Splitters::Splitters(LocalPairs& records, TogetherRule together)
    : rank_(static_cast<std::uint32_t>(records.engine().comm.rank())) {
  Engine& engine = records.engine();
  if (engine.comm.size() > 1) {
    const std::size_t coarse_keys =
        samples_for_each_rank / samples_for_each_coarse_one * engine.comm.ranks();
    const std::size_t longest =
        std::clamp<std::size_t>(shares::splitters.of(engine.budget) / coarse_keys, 64, 16 * kib);
    LocalPairs sample(engine);
    take_sample(records, together, std::min(engine.record_limit, 64 * kib), sample);
    common_ = common_start(sample);
    for_each_pair(quantiles_of(*as_sort_keys(sample, common_.size(), longest)),
                  [&](const EncodedPair& chosen) {
                    KeyReader(chosen.key.data()).visit(splitters_.emplace_back());
                    starts_.push_back(start_of(std::get<0>(splitters_.back())));
                  });
  }
  starts_.resize(std::bit_ceil(splitters_.size() + 1), UINT64_MAX);
}

std::size_t Splitters::search(std::string_view key, std::uint64_t number) const {
  const auto after = std::ranges::partition_point(splitters_, [&](const Splitter& splitter) {
    const auto& [text, rank, at] = splitter;
    const int order = text.compare(key);
    return order != 0 ? order < 0 : std::pair(rank, at) <= std::pair(rank_, number);
  });
  return static_cast<std::size_t>(after - splitters_.begin());
}

std::size_t Splitters::count_within(std::string_view start) const {
  if (!start.starts_with(common_)) return 0;
  start.remove_prefix(common_.size());
  const auto text_of = [](const Splitter& splitter) -> std::string_view {
    return std::get<0>(splitter);
  };
  const auto first = std::ranges::upper_bound(splitters_, start, {}, text_of);
  const auto last = std::partition_point(first, splitters_.end(), [&](const Splitter& splitter) {
    return text_of(splitter).starts_with(start);
  });
  return static_cast<std::size_t>(last - first);
}

}  // namespace rankfold::detail
