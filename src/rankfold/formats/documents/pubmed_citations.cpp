#include "rankfold/formats/documents/pubmed_citations.h"

#include "rankfold/base/public/bytes.h"
#include "rankfold/base/public/hash.h"
#include "rankfold/base/public/strings.h"
#include "rankfold/text/scan.h"

namespace rankfold::detail {
namespace {

std::optional<std::uint64_t> first_number_in(std::string_view text) {
  text.remove_prefix(std::min(text.find_first_of("0123456789"), text.size()));
  return parse_exactly<std::uint64_t>(text.substr(0, text.find_first_not_of("0123456789")));
}

}  // namespace

// A record's own PMID is its first child. Others, such as those of its comments, lie deeper.
std::vector<CitationMention> mentions_in(std::string_view xml) {
  std::vector<CitationMention> mentions;
  bool is_in_deletions = false;
  for (std::size_t at = 1;
       at < xml.size() && (at += before_text(xml.substr(at), "<PMID")) < xml.size(); ++at) {
    const std::string_view before = xml.substr(std::min(xml.rfind('<', at - 1), at));
    is_in_deletions =
        before.starts_with("<Delete") || (is_in_deletions && before.starts_with("</PMID"));
    if (!is_in_deletions && !before.starts_with("<MedlineCitation") &&
        !before.starts_with("<BookDocument"))
      continue;
    std::string_view element = xml.substr(at + 1, xml.find('<', at + 1) - at - 1);
    const std::uint64_t version = first_number_in(take_until(element, ">")).value_or(1);
    if (const auto pmid = parse_exactly<std::uint64_t>(trim(element)))
      mentions.push_back({*pmid, version, is_in_deletions, xml.data() + at});
  }
  return mentions;
}

std::uint64_t number_of_pubmed_file(std::string_view path) {
  std::string_view name = path.substr(path.rfind('/') + 1);
  if (!name.starts_with("pubmed")) return 0;
  const auto year = parse_exactly<std::uint32_t>(take_until(name, "n").substr(6));
  const auto number = parse_exactly<std::uint32_t>(take_until(name, "."));
  return year && number ? std::uint64_t{*year} << 32U | *number : 0;
}

OutdatedInShard::OutdatedInShard(const OutdatedCitations& all, const ShardReader& shard)
    : shard_(shard) {
  if (const auto found = all.find(hash_bytes(shard.name())); found != all.end())
    rest_ = found->second;
  advance();
}

void OutdatedInShard::advance() {
  if (rest_.empty()) return next_.reset();
  const char* at = rest_.data();
  next_ = next_.value_or(0) + get_varint(at);
  rest_.remove_prefix(static_cast<std::size_t>(at - rest_.data()));
}

bool OutdatedInShard::contains(const char* place) {
  const std::uint64_t offset = shard_.offset_of(place);
  while (next_ && *next_ < offset) advance();
  return next_ == offset;
}

}  // namespace rankfold::detail
