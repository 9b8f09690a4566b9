#pragma once

// PubMed's articles, as its XML or as its export of tagged lines.

#include "rankfold/formats/documents/xml_records.h"

namespace rankfold::detail {

bool looks_like_pubmed(const Piece& piece);
// The checksum that lies beside each of PubMed's files.
bool is_pubmed_checksum(const Piece& piece);

std::size_t whole_pubmed_records(const Piece& piece, std::string_view text);
void read_pubmed(Piece& piece,
                 FunctionRef<void(std::string_view pmid, std::string_view abstract)> visit);

}  // namespace rankfold::detail
