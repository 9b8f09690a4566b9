#pragma once

#include <memory>
#include <string>

#include "rankfold/store/byte_source.h"

namespace rankfold::detail {

// Throws a UsageError if the name is unknown.
void check_encoding(const std::string& encoding);

// The encoding to convert from, or "" for UTF-8. A byte-order mark overrules `declared`.
std::string foreign_encoding(std::string_view head, const std::string& declared);

// Converts to UTF-8.
std::unique_ptr<ByteSource> transcode(const std::string& encoding, BufferedReader& in,
                                      const std::string& name);

}  // namespace rankfold::detail
