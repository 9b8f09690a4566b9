// Pages and links of a MediaWiki dump. Links are found by scanning the wikitext, so those that only
// a template would make are not seen.

#include "rankfold/formats/documents/mediawiki.h"

#include <charconv>

#include "rankfold/base/public/strings.h"
#include "rankfold/formats/documents/titles.h"
#include "rankfold/text/unicode.h"

namespace rankfold::detail {
namespace {

class PageHandler final : public XmlHandler {
 public:
  PageHandler(ShardReader& shard, FunctionRef<void(const WikiPage&)> visit)
      : shard_(shard), visit_(visit) {}

  std::string* open(Path path, AttributeOf attribute) override {
    if (path[0] != "page") return nullptr;
    if (path.size() == 1) pages_.emplace_back();
    Page& page = pages_.back();
    if (path_is(path, {"page", "title"})) return &page.title;
    if (path_is(path, {"page", "ns"})) return &page.space;
    if (path_is(path, {"page", "redirect"})) page.destination = attribute("title");
    if (path_is(path, {"page", "revision"})) revision_ = {};
    if (path_is(path, {"page", "revision", "timestamp"})) return &revision_.time;
    if (!path_is(path, {"page", "revision", "text"})) return nullptr;
    revision_.names_stored_text = !attribute("id").empty() && attribute("bytes") != "0";
    return &revision_.text;
  }

  // Times are in ISO 8601, and compare as text.
  void close(Path path) override {
    if (path_is(path, {"page", "revision"}) && revision_.time >= pages_.back().latest.time)
      pages_.back().latest = std::move(revision_);
  }

  void give(std::string_view /*xml*/) override {
    for (const Page& page : pages_) {
      if (page.title.empty()) throw BadRecord("the page has no title");
      if (page.latest.names_stored_text && page.latest.text.empty())
        throw UnskippableRecord(
            "this is a stub dump, which has no texts; read the one named pages-articles");
      // Dumps from before 2012 tell the namespace by the title alone.
      if (page.space.empty() && !site_) site_.emplace(shard_);
      if (page.space.empty() ? site_->article_named(page.title).empty() : trim(page.space) != "0")
        continue;
      visit_({page.title, page.latest.text, page.destination.has_value(),
              page.destination ? std::string_view(*page.destination) : ""});
    }
  }

  void clear() override { pages_.clear(); }

 private:
  struct Revision {
    std::string time;
    std::string text;
    bool names_stored_text = false;
  };
  struct Page {
    std::string title;
    std::string space;
    std::optional<std::string> destination;
    Revision latest;
  };

  ShardReader& shard_;
  FunctionRef<void(const WikiPage&)> visit_;
  std::optional<WikiSite> site_;
  std::vector<Page> pages_;
  Revision revision_;
};

bool starts_with_tag(std::string_view text, std::string_view lower) {
  return text.size() > lower.size() && (text[0] | 0x20) == lower[0] &&
         (text[lower.size()] == '>' || is_space(text[lower.size()])) &&
         ascii_lower(text.substr(0, lower.size())) == lower;
}

// The length of `text` through the first end tag of that name, or 0.
std::size_t through_end_tag(std::string_view text, std::string_view name) {
  for (std::size_t at = text.find("</"); at != npos; at = text.find("</", at + 2)) {
    if (starts_with_tag(text.substr(at + 2), name)) return text.find('>', at) + 1;
  }
  return 0;
}

// A comment vanishes, even within a link. An element whose content is no wikitext leaves a
// character that no title may have, and without its end it is only text.
std::string only_wikitext(std::string_view text) {
  std::vector<std::string_view> opaque{"nowiki",      "pre", "syntaxhighlight", "source", "math",
                                       "chem",        "ce",  "score",           "hiero",  "graph",
                                       "templatedata"};
  std::string rest;
  for (std::size_t at = 0; (at = text.find('<')) != npos;) {
    rest += text.substr(0, at);
    text.remove_prefix(at + 1);
    if (text.starts_with("!--")) {
      text.remove_prefix(3);
      take_until(text, "-->");
      continue;
    }
    rest += '<';
    const auto name = std::ranges::find_if(
        opaque, [&](std::string_view one) { return starts_with_tag(text, one); });
    if (name == opaque.end() || text.substr(0, text.find('>')).ends_with('/')) continue;
    const std::size_t length = through_end_tag(text, *name);
    if (length == 0) opaque.erase(name);  // nor can a later one end
    text.remove_prefix(length);
  }
  return rest += text;
}

}  // namespace

WikiSite::WikiSite(const ShardReader& shard) {
  std::string_view info = shard.head().substr(0, shard.head().find("</siteinfo>"));
  capitalizes_ = info.find("<case>case-sensitive</case>") == npos;
  for (take_until(info, "<namespace "); !info.empty(); take_until(info, "<namespace ")) {
    if (!take_until(info, ">").ends_with('/'))
      namespaces_.insert(fold_case(decode_entities(info.substr(0, info.find('<')))));
  }
}

std::string WikiSite::article_named(std::string_view target) const {
  std::string title = normalize_article_title(
      target.find('%') == npos ? target : percent_decoded(target), capitalizes_);
  const std::string_view prefix = trim(std::string_view(title).substr(0, title.find(':')));
  if (title.find(':') == npos) return title;
  // Only a dump that lists no namespaces is taken for one of the English Wikipedia.
  const auto usual_name = namespaces_.empty() ? namespace_named : built_in_namespace_named;
  return !usual_name(prefix).empty() || namespaces_.contains(fold_case(prefix)) ? "" : title;
}

void WikiSite::for_each_link(std::string_view wikitext,
                             FunctionRef<void(std::string_view)> visit) const {
  const std::string visible = only_wikitext(wikitext);
  std::string_view rest = visible;
  for (take_until(rest, "[["); !rest.empty(); take_until(rest, "[[")) {
    while (rest.starts_with('[')) rest.remove_prefix(1);
    const auto end = std::ranges::find_if(rest, [](char c) {
      return c == '|' || c == ']' || c == '[' || c == '{' || c == '}' || c == '<' || c == '>' ||
             c == '\n';
    });
    const std::string_view target(rest.begin(), end);
    rest.remove_prefix(target.size());
    // A label may hold no link, unless it is a picture's, which is no article.
    const bool is_closed =
        rest.starts_with("]]") ||
        (rest.starts_with('|') && rest.substr(0, rest.find("[[")).find("]]") != npos);
    if (!is_closed) continue;
    if (const std::string title = article_named(target); !title.empty()) visit(title);
  }
}

void read_wiki_pages(ShardReader& shard, FunctionRef<void(const WikiPage&)> visit) {
  shard.format = "mediawiki";
  PageHandler handler(shard, visit);
  mediawiki_pages.read(shard, handler);
}

}  // namespace rankfold::detail
