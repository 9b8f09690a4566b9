// Resolves Wikipedia's links against its titles by sort-merge joins. Chains of redirects are
// followed by pointer jumping.

#include "rankfold/graph/load/wiki_links.h"

#include <fmt/format.h>

#include "rankfold/base/public/sizes.h"
#include "rankfold/base/public/strings.h"
#include "rankfold/dataset/public/source.h"
#include "rankfold/formats/documents/mediawiki.h"
#include "rankfold/formats/documents/titles.h"
#include "rankfold/formats/documents/wex.h"
#include "rankfold/formats/lines.h"

namespace rankfold::detail {
namespace {

using Titles = Dataset<std::string, std::string>;

constexpr std::string_view mention_record = "w";
constexpr std::string_view redirect_record = "r";

std::string title_in(std::string_view field) {
  std::string buffer;
  return field == "\\N" ? "" : normalize_title(unescape_wex(field, buffer));
}

// Replaces each key that is a redirect by its destination. An article's own entry stays.
Titles redirected(const Titles& pairs, const Titles& redirects) {
  return pairs.left_join(redirects).map<std::string, std::string>(
      [](const std::string& title, const auto& joined, auto& emit) {
        const auto& [value, destination] = joined;
        emit(destination && !value.empty() ? *destination : title, value);
      });
}

Titles read_redirects(Engine& engine, Input& input) {
  const Source<std::string_view> lines(engine, [&](Observer& observer, auto visit) {
    input.read(
        observer, [&](ShardReader& shard, const ShardInfo&) { read_lines(shard, visit); }, nullptr);
  });
  const auto parse = [](std::string_view line, auto& emit) {
    const auto fields = split(line, "\t");
    if (trim(line).empty()) return;
    if (fields.size() < 2)
      throw BadRecord("a redirect needs a title and a destination, separated by a tab");
    const std::string title = title_in(fields.end()[-2]);
    const std::string destination = title_in(fields.back());
    if (!title.empty() && !destination.empty()) emit(title, destination);
  };
  return lines.map<std::string, std::string>(parse);
}

// Each title with the end of its chain.
Titles followed(const Titles& listed) {
  const auto first = [](const std::string& a, const std::string& b) { return std::min(a, b); };
  Titles redirects = listed.map_reduce<std::string, std::string>(each_pair, first);
  // Each round doubles the length of the chains that are followed. A loop ends somewhere on itself.
  const auto swap = [](const std::string& key, const std::string& value, auto& emit) {
    emit(value, key);
  };
  for (int round = 0; round < 3; ++round) {
    redirects = redirected(redirects.map<std::string, std::string>(swap), redirects)
                    .map<std::string, std::string>(swap);
  }
  return redirects;
}

}  // namespace

WikiLinks::WikiLinks(Engine& engine)
    : engine_(engine),
      mentions_(std::make_unique<LocalPairs>(engine)),
      redirects_(std::make_unique<LocalPairs>(engine)) {
  mentions_->start_own_segment();
  redirects_->start_own_segment();
}

void WikiLinks::read_dump(ShardReader& shard) {
  const WikiSite site(shard);
  std::vector<std::string> targets;
  read_wiki_pages(shard, [&](const WikiPage& page) {
    targets.clear();
    if (const std::string named = site.article_named(page.destination); !named.empty()) {
      targets.push_back(named);
    } else if (page.destination.empty()) {
      site.for_each_link(page.text, [&](std::string_view target) { targets.emplace_back(target); });
    }
    if (page.is_redirect) {
      if (!targets.empty()) redirects_->add<std::string>(page.title, targets.front());
      return;
    }
    ++shard.records;
    mentions_->add<std::string>(page.title, "");
    std::ranges::sort(targets);
    targets.erase(std::unique(targets.begin(), targets.end()), targets.end());
    for (const std::string& target : targets) mentions_->add<std::string>(target, page.title);
  });
}

void WikiLinks::read_wex(ShardReader& shard) {
  shard.format = "wex";
  read_lines(shard, [&](std::string_view line) {
    if (trim(line).empty()) return;
    const WexRow row = parse_wex_row(line);
    const std::string title = title_in(row.title);
    ++shard.records;
    if (title.empty()) {
      ++engine_.report.job_counter("articles without a title");
      return;
    }
    mentions_->add<std::string>(title, "");
    for_each_wex_link(row.xml,
                      [&](std::string_view target) { mentions_->add<std::string>(target, title); });
  });
}

void WikiLinks::move_to(LocalPairs& saved) {
  const auto move = [&](LocalPairs& pairs, std::string_view key) {
    Observer no_observer;
    pairs.scan(Spool::Reader::drain, no_observer,
               [&](const EncodedPair& pair) { saved.add_raw(key, pair.whole); });
    pairs.clear();
    pairs.start_own_segment();
  };
  move(*mentions_, mention_record);
  move(*redirects_, redirect_record);
}

bool WikiLinks::take_back(const EncodedPair& record) {
  if (record.key != mention_record && record.key != redirect_record) return false;
  const EncodedPair pair = pair_at(record.value.data());
  (record.key == mention_record ? mentions_ : redirects_)->add_raw(pair.key, pair.value);
  return true;
}

void WikiLinks::resolve(Input* redirects, bool keep_missing, EdgeSink& sink) {
  Titles mentions = Titles(std::move(mentions_));
  if (mentions.size() == 0) {
    if (redirects != nullptr)
      throw UsageError("--redirects applies to Wikipedia's articles, and the input has none");
    return;
  }
  Titles listed = Titles(std::move(redirects_));
  if (redirects != nullptr) listed = listed.followed_by(read_redirects(engine_, *redirects));
  if (listed.size() > 0) mentions = redirected(mentions, followed(listed));

  std::array<std::uint64_t, 2> counts{};
  auto& [links, missing] = counts;
  const auto sift = [&counts, keep_missing](const std::string& title, auto& sources, auto& emit) {
    bool exists = false;
    for (const std::string& source : sources) {
      exists |= source.empty();  // sorts first
      counts[0] += source.empty() ? 0U : 1U;
      counts[1] += exists ? 0U : 1U;
      if (exists || keep_missing) emit(title, source);
    }
  };
  mentions = mentions.group<std::string, std::string>(each_pair, {.sort_values = true})
                 .reduce<std::string, std::string>(sift);
  mentions.for_each([&](const std::string& title, const std::string& source) {
    source.empty() ? sink.add_vertex(title) : sink.add_edge(source, title);
  });
  engine_.comm.sum(counts);
  if (missing == 0) return;
  engine_.report.note(fmt::format("{} of {} ({:.1f}%) lead to no article and were {}",
                                  show_count(missing), show_count(links, "link"),
                                  100 * static_cast<double>(missing) / static_cast<double>(links),
                                  keep_missing ? "kept" : "dropped"));
}

}  // namespace rankfold::detail
