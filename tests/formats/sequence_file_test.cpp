#include "rankfold/formats/hadoop/sequence_file.h"

#include "rankfold/formats/hadoop/writable.h"
#include "support/catch.h"
#include "support/random.h"

using namespace rankfold;
using namespace rankfold::detail;
using namespace std::string_literals;

namespace {

struct Strict : ReadContext {
  void advanced(std::size_t /*bytes*/) override {}
  void reject(FunctionRef<std::string()> describe) override { throw Error(describe()); }
  bool reread(const std::string& /*name*/, FunctionRef<void(ShardReader&)> /*look*/) override {
    return false;
  }
};

std::string int32(std::size_t value) {
  return {char(value >> 24), char(value >> 16), char(value >> 8), char(value)};
}
std::string vint(std::size_t value) {
  return value < 128 ? std::string(1, char(value)) : "\x8e" + int32(value).substr(2);
}
std::string text(const std::string& content) { return vint(content.size()) + content; }

std::string compressed(Codec codec, const std::string& plain) {
  std::string bytes;
  const auto compressor = Compressor::create(codec, [&](std::string_view more) { bytes += more; });
  compressor->write(plain);
  compressor->finish();
  return bytes;
}

// Twenty records: the number n, and a map from "k" to n. A sync mark comes before every third.
std::string file_of(const std::string& codec_name, bool blocks) {
  const Codec codec = codec_by_hadoop_class(codec_name);
  const std::string sync = "0123456789abcdef";
  std::string file =
      "SEQ\6" + text("org.apache.hadoop.io.IntWritable") + text("org.apache.hadoop.io.MapWritable");
  file += codec == Codec::none ? "\0\0"s : "\1"s + char(blocks) + text(codec_name);
  file += int32(0) + sync;
  for (std::size_t n = 0; n < 20; ++n) {
    const std::string value =
        "\0"s + int32(1) + "\x8c" + text("k") + "\x8c" + text(std::to_string(n));
    if (blocks || n % 3 == 2) file += int32(UINT32_MAX) + sync;
    if (!blocks)
      file += int32(4 + compressed(codec, value).size()) + int32(4) + int32(n) +
              compressed(codec, value);
    if (!blocks) continue;
    file += vint(1);
    for (const std::string& buffer : {vint(4), int32(n), vint(value.size()), value})
      file += text(compressed(codec, buffer));
  }
  return file;
}

std::string read(const std::string& bytes, Extent extent) {
  MemorySource source(bytes);
  BufferedReader in(source, 64);
  Strict owner;
  ShardReader shard("file", in, extent, mib, Content::text, owner);
  SequenceFile file(shard);
  std::string records;
  file.read([&](std::string_view key, std::string_view value) {
    records += writable_as_text(file.key_type(), key) + writable_as_text(file.value_type(), value);
  });
  return records;
}

std::vector<std::string> samples() {
  std::vector<std::string> files{file_of("", false)};
  for (const char* codec :
       {"DefaultCodec", "GzipCodec", "BZip2Codec", "SnappyCodec", "Lz4Codec", "ZStandardCodec"}) {
    files.push_back(file_of(codec, false));
    files.push_back(file_of(codec, true));
  }
  return files;
}

}  // namespace

TEST_CASE("a SequenceFile gives each record once, wherever it is cut") {
  std::string expected;
  for (int n = 0; n < 20; ++n) expected += std::to_string(n) + "{k=" + std::to_string(n) + "}";
  for (const std::string& file : samples()) {
    for (std::size_t cut = 1; cut < file.size(); cut += cut < 200 ? 1 : 37) {
      CHECK(read(file, {0, cut}) + read(file, {cut, cut + 30}) + read(file, {cut + 30}) ==
            expected);
    }
  }
}

TEST_CASE("a damaged SequenceFile gives an error or records, and nothing worse") {
  Random random(7);
  for (const std::string& whole : samples()) {
    int errors = 0;
    for (int round = 0; round < 300; ++round) {
      std::string file = whole;
      for (std::size_t left = 1 + random.below(3); left > 0; --left) {
        file[random.below(file.size())] =
            random.below(2) == 0 ? "\x7f\xff\x80\x88"[random.below(4)] : char(random.bits());
      }
      if (round % 5 == 0) file.resize(random.below(file.size()));
      try {
        const std::string records = read(file, {});
        CHECK(records.size() < 10 * kib);
      } catch (const Error& error) {
        errors += std::string_view(error.what()).starts_with("file") ? 1 : -1000;
      }
    }
    CHECK(errors > 150);
  }
}

TEST_CASE("Java's formats") {
  CHECK(JavaInput("\x8f\x80").variable_integer() == 128);
  CHECK(JavaInput("\x8e\x01\x2c").variable_integer() == 300);
  CHECK(JavaInput("\x87\x70").variable_integer() == -113);
  CHECK(java_number(3.0) == "3.0");
  CHECK(java_number(-0.0) == "-0.0");
  CHECK(java_number(0.001) == "0.001");
  CHECK(java_number(1.5e-4) == "1.5E-4");
  CHECK(java_number(1e7) == "1.0E7");
  CHECK(java_number(0.1F) == "0.1");
}
