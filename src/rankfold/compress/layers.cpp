// Peels a file's layers off by their signatures: compression, archives and character encodings,
// nested up to eight deep.

#include "rankfold/compress/layers.h"

#include <algorithm>

#include "rankfold/base/public/strings.h"
#include "rankfold/compress/archive_reader.h"
#include "rankfold/compress/codec.h"
#include "rankfold/compress/transcode.h"
#include "rankfold/store/file_store.h"

namespace rankfold::detail {
namespace {

constexpr int most_layers = 8;

std::string encoding_of(std::string_view head, const DecompressOptions& options) {
  const bool is_binary = head.starts_with("SEQ\6") || head.starts_with("PAR1\x15");
  return is_binary ? "" : foreign_encoding(head, options.encoding);
}

// A file that is cut before the end of its signature must not pass for text. Its name tells what it
// was; without one, it takes a few bytes.
void refuse_if_cut_short(std::string_view head, const std::string& name) {
  using namespace std::string_view_literals;
  struct FileSignature {
    std::string_view extensions;
    std::string_view signature;  // ? is any byte
    std::size_t telling_bytes;
  };
  constexpr std::array starts{FileSignature{".gz .tgz", "\x1f\x8b", 2},
                              FileSignature{".bz2 .tbz2", "BZh?1AY&SY", 5},
                              FileSignature{".bz2", "BZh?\x17\x72\x45\x38\x50\x90", 5},
                              FileSignature{".xz .txz", "\xfd\x37zXZ\0"sv, 2},
                              FileSignature{".zst", "\x28\xb5\x2f\xfd", 3},
                              FileSignature{".deflate", "??", 2},
                              FileSignature{".zip .jar", "PK\3\4", 3},
                              FileSignature{".h5 .hdf5", "\x89HDF\r\n\x1a\n", 2}};
  if (head.size() >= signature_bytes) return;
  const std::string lower = ascii_lower(name);
  const auto is_cut = [&](const FileSignature& start) {
    const auto fits = [](char found, char wanted) { return wanted == '?' || found == wanted; };
    const auto named = [&](std::string_view extension) { return lower.ends_with(extension); };
    return head.size() < start.signature.size() &&
           std::ranges::equal(head, start.signature.substr(0, head.size()), fits) &&
           (head.size() >= start.telling_bytes ||
            std::ranges::any_of(split(start.extensions, " "), named));
  };
  const bool is_cut_tar = lower.ends_with(".tar") && codec_by_signature(head, name) == Codec::none;
  if (is_cut_tar || std::ranges::any_of(starts, is_cut))
    throw DamagedData(name, head.empty() ? "it is empty" : "it ends early");
}

struct LayerOpener {
  const DecompressOptions& options;
  VisitStream visit;

  bool open(BufferedReader& in, const std::string& name, int layer, bool decompressed) const {
    if (layer > most_layers) throw Error(name + " is compressed in too many layers");
    const std::string_view head = in.peek(signature_bytes);
    if (!decompressed) refuse_if_cut_short(head, name);
    const Codec codec = decompressed ? codec_by_signature(head, name) : recognize_codec(head, name);
    if (codec != Codec::none) {
      const auto plain = decompress(codec, in, name, options.decoder_memory);
      BufferedReader inner(*plain, options.buffer_bytes);
      return open(inner, name, layer + 1, true);
    }
    if (is_archive(head)) return open_members(in, name, layer);
    const std::string encoding = encoding_of(head, options);
    if (encoding.empty()) return visit(name, in);
    const auto utf8 = transcode(encoding, in, name);
    BufferedReader inner(*utf8, options.buffer_bytes);
    return visit(name, inner);
  }

  bool open_members(BufferedReader& in, const std::string& name, int layer) const {
    ArchiveReader archive(in, name, options.decoder_memory);
    while (const auto member = archive.next()) {
      std::string_view path = member->path;
      if (path.starts_with("./")) path.remove_prefix(2);
      if (path == "[Content_Types].xml" || path == "mimetype" || path.starts_with("docProps/") ||
          path.starts_with("xl/worksheets/")) {
        throw Error(name + " is an office document; save it as CSV or as plain text");
      }
      if (std::ranges::any_of(split(path, "/"), is_hidden)) continue;
      const std::string member_name = name + "/" + std::string(path);
      if (member->kind == ArchiveReader::Kind::hard_link) {
        throw Error(member_name + " is a hard link; pack the archive with --hard-dereference");
      }
      if (member->kind != ArchiveReader::Kind::file) continue;
      BufferedReader inner(archive, options.buffer_bytes);
      if (!open(inner, member_name, layer + 1, false)) return false;
    }
    return true;
  }
};

}  // namespace

bool is_plain(std::string_view head, const std::string& name, const DecompressOptions& options) {
  return !has_unsupported_codec(head) && recognize_codec(head, name) == Codec::none &&
         !is_archive(head) && encoding_of(head, options).empty();
}

bool decompress_by_name(BufferedReader& in, const std::string& name,
                        const DecompressOptions& options, VisitStream visit) {
  const Codec codec = codec_by_extension(name);
  if (codec == Codec::none) return visit(name, in);
  refuse_if_cut_short(in.peek(signature_bytes), name);
  const auto plain = decompress(codec, in, name, options.decoder_memory);
  BufferedReader inner(*plain, options.buffer_bytes);
  return visit(name, inner);
}

bool decompress_layers(BufferedReader& in, const std::string& name,
                       const DecompressOptions& options, VisitStream visit) {
  return LayerOpener{options, visit}.open(in, name, 0, false);
}

}  // namespace rankfold::detail
