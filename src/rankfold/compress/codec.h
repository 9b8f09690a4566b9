#pragma once

#include <functional>
#include <memory>
#include <string>
#include <string_view>

#include "rankfold/compress/public/codec_kind.h"
#include "rankfold/store/byte_source.h"

namespace rankfold::detail {

std::string_view extension_of(Codec codec);
Codec codec_by_extension(std::string_view path);
// From a Java class name such as org.apache.hadoop.io.compress.GzipCodec; none if it is unknown.
Codec codec_by_hadoop_class(std::string_view name);
// In a format that is known, but cannot be read.
bool has_unsupported_codec(std::string_view head);
// Refuses those formats.
Codec codec_by_signature(std::string_view head, std::string_view path);
// By signature. Hadoop's formats have none, so those go by the file's name.
Codec recognize_codec(std::string_view head, std::string_view path);

class DamagedData : public Error {
 public:
  DamagedData(const std::string& name, const std::string& reason)
      : Error(name + " is damaged or cut short: " + reason), reason_(reason) {}
  const std::string& reason() const { return reason_; }

 private:
  std::string reason_;
};

class Decoder : public ByteSource {
 public:
  std::uint64_t stop_at =
      UINT64_MAX;  // it ends before a member that starts at or after this offset
};

// Reads any number of members, and verifies their checksums.
std::unique_ptr<Decoder> decompress(Codec codec, BufferedReader& in, const std::string& name,
                                    std::size_t memory_limit);

// Writes one member. Members can be joined end to end.
class Compressor : Immovable {
 public:
  using Deliver = std::function<void(std::string_view)>;
  static std::unique_ptr<Compressor> create(Codec codec, Deliver deliver);
  virtual ~Compressor() = default;
  virtual void write(std::string_view bytes) = 0;
  virtual void finish() = 0;
};

}  // namespace rankfold::detail
