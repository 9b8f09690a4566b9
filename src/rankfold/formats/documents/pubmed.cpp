// PubMed's articles, from its XML and from its export of tagged lines.

#include "rankfold/formats/documents/pubmed.h"

#include "rankfold/base/public/strings.h"
#include "rankfold/formats/lines.h"

namespace rankfold::detail {
namespace {

using VisitArticle = FunctionRef<void(std::string_view, std::string_view)>;

constexpr XmlRecords pubmed_articles{"PubmedArticleSet", "<PubmedArticle>"};
constexpr StartMarker tagged_article{"PMID- ", true};

bool is_tagged(const ShardReader& shard) {
  return trim(shard.head()).starts_with(tagged_article.text);
}

void append_part(std::string& abstract, std::string_view part) {
  if (!part.empty()) abstract.append(abstract.empty() ? "" : " ").append(part);
}

class ArticleHandler final : public XmlHandler {
 public:
  ArticleHandler(OutdatedInShard& outdated, VisitArticle visit)
      : outdated_(outdated), visit_(visit) {}

  std::string* open(Path path, AttributeOf /*attribute*/) override {
    if (path_is(path, {"PubmedArticle"}) || path_is(path, {"PubmedBookArticle"}))
      articles_.emplace_back();
    if (path_is(path, {"PubmedArticle", "MedlineCitation", "PMID"}) ||
        path_is(path, {"PubmedBookArticle", "BookDocument", "PMID"}))
      return &articles_.back().pmid;
    return is_part_of_abstract(path) ? &part_ : nullptr;
  }
  void close(Path path) override {
    if (!is_part_of_abstract(path)) return;
    append_part(articles_.back().abstract, trim(part_));
    part_.clear();
  }
  void give(std::string_view xml) override {
    std::vector<CitationMention> mentions;
    if (!outdated_.has_none_left()) mentions = mentions_in(xml);
    std::erase_if(mentions, std::mem_fn(&CitationMention::is_deletion));
    for (auto next = mentions.begin(); const auto& [pmid, abstract] : articles_) {
      if (trim(pmid).empty()) throw BadRecord("the article has no PMID");
      const auto own = std::ranges::find(next, mentions.end(),
                                         parse_exactly<std::uint64_t>(trim(pmid)).value_or(0),
                                         &CitationMention::pmid);
      if (own != mentions.end()) next = own + 1;
      if (own == mentions.end() || !outdated_.contains(own->place)) visit_(trim(pmid), abstract);
    }
  }
  void clear() override {
    articles_.clear();
    part_.clear();
  }

 private:
  struct Article {
    std::string pmid;
    std::string abstract;
  };

  static bool is_part_of_abstract(Path path) {
    return path_is(path,
                   {"PubmedArticle", "MedlineCitation", "Article", "Abstract", "AbstractText"}) ||
           path_is(path, {"PubmedBookArticle", "BookDocument", "Abstract", "AbstractText"});
  }

  OutdatedInShard& outdated_;
  VisitArticle visit_;
  std::vector<Article> articles_;
  std::string part_;
};

// A line has a tag of four columns and "- ", or goes on with the one above it after spaces.
void read_tagged(ShardReader& shard, OutdatedInShard& outdated, VisitArticle visit) {
  constexpr std::size_t tag_bytes = 5;
  std::string abstract;
  read_marked_chunks(shard, tagged_article, [&](const MarkedChunk& chunk) {
    std::string_view pmid;
    std::string_view tag;
    std::string_view stray;
    abstract.clear();
    for_each_line(chunk.text, [&](std::string_view line) {
      if (trim(line).empty()) return;
      const bool goes_on = is_space(line[0]);
      if (!goes_on && (line.size() < tag_bytes || line[tag_bytes - 1] != '-') && stray.empty())
        stray = line;
      if (!goes_on) tag = trim(line.substr(0, tag_bytes - 1));
      const std::string_view value =
          trim(line.substr(goes_on ? 0 : std::min(line.size(), tag_bytes)));
      if (tag == "PMID" && !goes_on) pmid = value;
      if (tag == "AB") append_part(abstract, value);
    });
    if (!stray.empty())
      return shard.reject(stray.data(), "not a tagged line of PubMed's: " + excerpt(stray));
    if (chunk.is_lead) return;
    if (!all_digits(pmid)) return shard.reject(chunk.text.data(), excerpt(pmid) + " is not a PMID");
    if (outdated.contains(chunk.text.data())) return;
    shard.guard(chunk.text.data(), [&] { visit(pmid, abstract); });
  });
}

}  // namespace

bool looks_like_pubmed(const ShardReader& shard) {
  return is_tagged(shard) || pubmed_articles.recognizes(shard);
}

bool is_beside_pubmed(const ShardReader& shard) {
  const std::string name = ascii_lower(shard.name().substr(shard.name().rfind('/') + 1));
  return (name.ends_with(".md5") && shard.head().size() < 256) || name.starts_with("readme");
}

void refuse_other_xml_of_nlm(const ShardReader& shard) {
  const std::string_view root = root_element_of(shard);
  const bool has_prolog = !trim(shard.head()).starts_with("<article");  // else it may be HTML
  if (root == "pmc-articleset" || root == "MedlineCitationSet" || root == "book-part-wrapper" ||
      (root == "article" && (has_prolog || shard.name().ends_with("xml"))))
    throw Error(shard.name() + " is XML of " +
                (root.starts_with("Medline") ? "MEDLINE from before 2017" : "PubMed Central") +
                ", which cannot be read; --format text takes it as it is, tags and all");
}

std::size_t whole_pubmed_records(const ShardReader& shard, std::string_view text) {
  return is_tagged(shard) ? tagged_article.before_last(text) : pubmed_articles.whole_records(text);
}

void read_pubmed_mentions(ShardReader& shard, FunctionRef<void(const CitationMention&)> visit) {
  if (!is_tagged(shard))
    return read_marked_chunks(shard, {pubmed_articles.record}, [&](const MarkedChunk& chunk) {
      for (const CitationMention& mention : mentions_in(chunk.text)) visit(mention);
    });
  read_marked_chunks(shard, tagged_article, [&](const MarkedChunk& chunk) {
    if (chunk.is_lead) return;
    const std::string_view line = chunk.text.substr(0, chunk.text.find_first_of("\r\n"));
    if (const auto pmid =
            parse_exactly<std::uint64_t>(trim(line.substr(tagged_article.text.size()))))
      visit({*pmid, 1, false, chunk.text.data()});
  });
}

void read_pubmed(ShardReader& shard, const OutdatedCitations& outdated, VisitArticle visit) {
  if (is_beside_pubmed(shard)) return;
  shard.format = "pubmed";
  OutdatedInShard own(outdated, shard);
  if (is_tagged(shard)) return read_tagged(shard, own, visit);
  ArticleHandler handler(own, visit);
  pubmed_articles.read(shard, handler);
}

}  // namespace rankfold::detail
