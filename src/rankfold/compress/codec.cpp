#include "rankfold/compress/codec.h"

#include <algorithm>
#include <array>

namespace rankfold::detail {
namespace {

using namespace std::string_view_literals;

struct KnownCodec {
  Codec codec;
  std::string_view extension;
  std::string_view hadoop_class;
};

constexpr std::array known_codecs{KnownCodec{Codec::gzip, ".gz", "GzipCodec"},
                                  KnownCodec{Codec::zlib, ".deflate", "DefaultCodec"},
                                  KnownCodec{Codec::zlib, ".deflate", "DeflateCodec"},
                                  KnownCodec{Codec::bzip2, ".bz2", "BZip2Codec"},
                                  KnownCodec{Codec::xz, ".xz", ""},
                                  KnownCodec{Codec::zstd, ".zst", "ZStandardCodec"},
                                  KnownCodec{Codec::hadoop_snappy, ".snappy", "SnappyCodec"},
                                  KnownCodec{Codec::hadoop_lz4, ".lz4", "Lz4Codec"}};

}  // namespace

std::string_view extension_of(Codec codec) {
  for (const KnownCodec& entry : known_codecs) {
    if (entry.codec == codec) return entry.extension;
  }
  return "";
}

Codec codec_by_extension(std::string_view path) {
  for (const KnownCodec& entry : known_codecs) {
    if (path.ends_with(entry.extension)) return entry.codec;
  }
  return Codec::none;
}

Codec codec_by_hadoop_class(std::string_view name) {
  constexpr std::string_view package = "org.apache.hadoop.io.compress.";
  if (name.starts_with(package)) name.remove_prefix(package.size());
  for (const KnownCodec& entry : known_codecs) {
    if (!name.empty() && name == entry.hadoop_class) return entry.codec;
  }
  return Codec::none;
}

bool has_unsupported_codec(std::string_view head) {
  return head.starts_with("\x04\x22\x4d\x18") || head.starts_with("7z\xbc\xaf\x27\x1c") ||
         head.starts_with("Rar!\x1a\x07") || head.starts_with("\x1f\x9d") ||
         head.find("sNaPpY") == 4;
}

Codec codec_by_signature(std::string_view head, std::string_view path) {
  if (head.empty()) return Codec::none;
  const auto has = [&](std::size_t at, std::string_view bytes) {
    return head.size() >= at && head.substr(at).starts_with(bytes);
  };
  if (has(0, "\x1f\x8b")) return Codec::gzip;
  if (has(0, "BZh") && (has(4, "1AY&SY") || has(4, "\x17\x72\x45\x38\x50\x90")))
    return Codec::bzip2;
  if (has(0, "\xfd\x37zXZ\0"sv)) return Codec::xz;
  const bool skippable_frame = (head[0] & 0xf0) == 0x50 && has(1, "\x2a\x4d\x18");
  if (has(0, "\x28\xb5\x2f\xfd") || skippable_frame) return Codec::zstd;
  if (has_unsupported_codec(head)) {
    throw Error(
        std::string(path) +
        " is compressed in a format that is not supported; use gzip, bzip2, xz, zstd, zip or tar");
  }
  return Codec::none;
}

Codec recognize_codec(std::string_view head, std::string_view path) {
  const Codec signed_as = codec_by_signature(head, path);
  if (signed_as != Codec::none || head.empty()) return signed_as;
  // Plain text under such a name is common. With control bytes, the signature is missing or
  // damaged.
  const Codec named = codec_by_extension(path);
  const bool utf16 = head.starts_with("\xff\xfe") || head.starts_with("\xfe\xff");
  const bool binary = std::ranges::any_of(head.substr(0, 64),
                                          [](unsigned char c) { return c < '\t' || c == 0x1f; });
  const bool tar = head.find("ustar") == 257;
  return named == Codec::zlib || (binary && !utf16 && !tar) ? named : Codec::none;
}

}  // namespace rankfold::detail
