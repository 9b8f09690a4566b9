#pragma once

// PubMed's articles, as its XML or as its export of tagged lines.

#include "rankfold/formats/documents/pubmed_citations.h"
#include "rankfold/formats/documents/xml_records.h"

namespace rankfold::detail {

bool looks_like_pubmed(const ShardReader& shard);
// The checksum that lies beside each of PubMed's files, or their README.
bool is_beside_pubmed(const ShardReader& shard);
// Throws for PubMed Central's articles and MEDLINE's former XML, whose tags are no words.
void refuse_other_xml_of_nlm(const ShardReader& shard);

std::size_t whole_pubmed_records(const ShardReader& shard, std::string_view text);
void read_pubmed_mentions(ShardReader& shard, FunctionRef<void(const CitationMention&)> visit);
// Articles and books, but for those that are outdated.
void read_pubmed(ShardReader& shard, const OutdatedCitations& outdated,
                 FunctionRef<void(std::string_view pmid, std::string_view abstract)> visit);

}  // namespace rankfold::detail
