#pragma once

#include <string>

#include "rankfold/base/public/sizes.h"
#include "rankfold/store/byte_source.h"

namespace rankfold::detail {

struct DecompressOptions {
  std::string encoding;  // empty for UTF-8
  std::size_t decoder_memory = 256 * mib;
  std::size_t buffer_bytes = 64 * kib;
};

inline constexpr std::size_t signature_bytes = 512;

// Whether a file that starts with `head` can be read in place, and so from any offset.
bool is_plain(std::string_view head, const std::string& name, const DecompressOptions& options);

// Takes a stream's name and bytes, and returns false to leave the rest of the file unread. The two
// functions below then return false too.
using VisitStream = FunctionRef<bool(const std::string&, BufferedReader&)>;

// For binary data, which may start with anything: only the name says whether it is compressed.
bool decompress_by_name(BufferedReader& in, const std::string& name,
                        const DecompressOptions& options, VisitStream visit);

// Takes off compression, archives and foreign encodings, and calls `visit` with the name and the
// bytes of each stream inside. A plain file is passed on as it is.
bool decompress_layers(BufferedReader& in, const std::string& name,
                       const DecompressOptions& options, VisitStream visit);

}  // namespace rankfold::detail
