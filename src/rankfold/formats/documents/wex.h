#pragma once

// Wikipedia as Freebase's WEX dumps it: id, title, time, XML and plain text, in PostgreSQL's COPY
// format.

#include <string>
#include <string_view>

#include "rankfold/formats/shard_reader.h"

namespace rankfold::detail {

bool looks_like_wex(const ShardReader& shard);

// The fields still have their escapes. A null or missing one is empty.
struct WexRow {
  std::string_view title;
  std::string_view xml;
  std::string_view text;
};
WexRow parse_wex_row(std::string_view line);  // throws a BadRecord

// Returns `field` itself if it has no escapes, else the content of `buffer`.
std::string_view unescape_wex(std::string_view field, std::string& buffer);

// The targets of the links that authors wrote, as normalized titles. The XML may be broken.
void for_each_wex_link(std::string_view xml, FunctionRef<void(std::string_view)> visit);

}  // namespace rankfold::detail
