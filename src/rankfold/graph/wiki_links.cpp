#include "rankfold/graph/wiki_links.h"

#include <fmt/format.h>

#include "rankfold/base/public/sizes.h"
#include "rankfold/base/public/strings.h"
#include "rankfold/dataset/public/source.h"
#include "rankfold/formats/documents/wex.h"
#include "rankfold/formats/lines.h"

namespace rankfold::detail {
namespace {

using Titles = Dataset<std::string, std::string>;

constexpr std::string_view mention_record = "w";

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
  const Source<std::string_view> lines(engine, [&](Listener& listener, auto visit) {
    input.read(
        listener, [&](Piece& piece, const Told&) { read_lines(piece, visit); }, nullptr);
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
  const auto first = [](const std::string& a, const std::string& b) { return std::min(a, b); };
  Titles redirects = lines.map_reduce<std::string, std::string>(parse, first);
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
    : engine_(engine), mentions_(std::make_unique<LocalPairs>(engine)) {
  mentions_->start_own_segment();
}

void WikiLinks::read_articles(Piece& piece) {
  read_lines(piece, [&](std::string_view line) {
    if (trim(line).empty()) return;
    const WexRow row = parse_wex_row(line);
    const std::string title = title_in(row.title);
    ++piece.records;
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
  Listener nobody;
  mentions_->scan(Spool::Reader::drain, nobody, [&](const EncodedPair& mention) {
    saved.add_raw(mention_record, mention.whole);
  });
  mentions_->clear();
  mentions_->start_own_segment();
}

bool WikiLinks::take_back(const EncodedPair& record) {
  if (record.key != mention_record) return false;
  const EncodedPair mention = pair_at(record.value.data());
  mentions_->add_raw(mention.key, mention.value);
  return true;
}

void WikiLinks::resolve(Input* redirects, bool keep_missing, EdgeSink& sink) {
  Titles mentions = Titles(std::move(mentions_));
  if (mentions.size() == 0) {
    if (redirects != nullptr)
      throw UsageError("--redirects applies to WEX articles, and the input has none");
    return;
  }
  if (redirects != nullptr) mentions = redirected(mentions, read_redirects(engine_, *redirects));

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
