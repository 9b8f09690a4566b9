#include "rankfold/formats/documents/pubmed.h"

#include "rankfold/base/public/strings.h"
#include "rankfold/formats/lines.h"

namespace rankfold::detail {
namespace {

using VisitArticle = FunctionRef<void(std::string_view, std::string_view)>;

constexpr XmlRecords pubmed_articles{"PubmedArticleSet", "<PubmedArticle>"};
constexpr ChunkMark tagged_article{"PMID- ", true};

bool is_tagged(const Piece& piece) { return trim(piece.head()).starts_with(tagged_article.text); }

void append_part(std::string& abstract, std::string_view part) {
  if (!part.empty()) abstract.append(abstract.empty() ? "" : " ").append(part);
}

class ArticleHandler final : public XmlHandler {
 public:
  explicit ArticleHandler(VisitArticle visit) : visit_(visit) {}

  std::string* open(Path path, AttributeOf /*attribute*/) override {
    if (path_is(path, {"PubmedArticle"})) articles_.emplace_back();
    if (path_is(path, {"PubmedArticle", "MedlineCitation", "PMID"})) return &articles_.back().pmid;
    return is_part_of_abstract(path) ? &part_ : nullptr;
  }
  void close(Path path) override {
    if (!is_part_of_abstract(path)) return;
    append_part(articles_.back().abstract, trim(part_));
    part_.clear();
  }
  void give() override {
    for (const auto& [pmid, abstract] : articles_) {
      if (trim(pmid).empty()) throw BadRecord("the article has no PMID");
      visit_(trim(pmid), abstract);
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
                   {"PubmedArticle", "MedlineCitation", "Article", "Abstract", "AbstractText"});
  }

  VisitArticle visit_;
  std::vector<Article> articles_;
  std::string part_;
};

// A line has a tag of four columns and "- ", or goes on with the one above it after blanks.
void read_tagged(Piece& piece, VisitArticle visit) {
  constexpr std::size_t tag_bytes = 5;
  std::string abstract;
  read_chunks(piece, tagged_article, [&](const Chunk& chunk) {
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
      return piece.reject(stray.data(), "not a tagged line of PubMed's: " + excerpt(stray));
    if (chunk.is_lead) return;
    if (!all_digits(pmid)) return piece.reject(chunk.text.data(), excerpt(pmid) + " is not a PMID");
    piece.guard(chunk.text.data(), [&] { visit(pmid, abstract); });
  });
}

}  // namespace

bool looks_like_pubmed(const Piece& piece) {
  return is_tagged(piece) || pubmed_articles.recognizes(piece);
}

bool is_pubmed_checksum(const Piece& piece) {
  return piece.name().ends_with(".xml.gz.md5") && piece.head().size() < 256 &&
         piece.head().find("pubmed") != npos;
}

std::size_t whole_pubmed_records(const Piece& piece, std::string_view text) {
  return is_tagged(piece) ? tagged_article.before_last(text) : pubmed_articles.whole_records(text);
}

void read_pubmed(Piece& piece, VisitArticle visit) {
  if (is_pubmed_checksum(piece)) return;
  piece.format = "pubmed";
  if (is_tagged(piece)) return read_tagged(piece, visit);
  ArticleHandler handler(visit);
  pubmed_articles.read(piece, handler);
}

}  // namespace rankfold::detail
