#pragma once

#include <string>

#include "rankfold/store/byte_source.h"

namespace rankfold {

struct UnpackOptions {
  std::string encoding;  // empty for UTF-8
  std::size_t decoder_memory = 256 * mib;
  std::size_t buffer_bytes = 64 * kib;
};

inline constexpr std::size_t signature_bytes = 512;

// Whether a file that starts with `head` can be read in place, and so from any offset.
bool is_plain(std::string_view head, const std::string& name, const UnpackOptions& options);

// Takes off compression, archives and foreign encodings, and calls `visit` with the name and the
// bytes of each stream inside. A plain file is passed on as it is.
void unpack(BufferedReader& in, const std::string& name, const UnpackOptions& options,
            FunctionRef<void(const std::string&, BufferedReader&)> visit);

// Names that start with a dot or an underscore hold bookkeeping, not data.
inline bool is_hidden(std::string_view name) {
  return name.starts_with('_') || (name.starts_with('.') && name != "." && name != "..");
}

}  // namespace rankfold
