#pragma once

// MediaWiki's XML export, in which Wikipedia is published.

#include <set>

#include "rankfold/formats/documents/xml_records.h"

namespace rankfold::detail {

inline constexpr XmlRecords mediawiki_pages{"mediawiki", "<page>"};

// What a dump's head says about its titles.
class WikiSite {
 public:
  explicit WikiSite(const ShardReader& shard);

  // The article that a link names, or nothing if it leads into another namespace.
  std::string article_named(std::string_view target) const;
  // The articles that the text's [[links]] name, outside comments, code, formulas and <nowiki>.
  void for_each_link(std::string_view wikitext, FunctionRef<void(std::string_view)> visit) const;

 private:
  bool capitalizes_;
  std::set<std::string> namespaces_;  // with their case folded
};

// A page of the main namespace.
struct WikiPage {
  std::string_view title;
  std::string_view text;  // of its latest revision
  bool is_redirect;
  std::string_view destination;  // empty where only the text has it, as in old dumps
};
void read_wiki_pages(ShardReader& shard, FunctionRef<void(const WikiPage&)> visit);

}  // namespace rankfold::detail
