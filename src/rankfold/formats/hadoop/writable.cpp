// Decodes Hadoop's Writable classes, and prints them as Java does.

#include "rankfold/formats/hadoop/writable.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <array>
#include <bit>
#include <cmath>
#include <map>

#include "rankfold/base/public/function_ref.h"
#include "rankfold/base/public/sizes.h"
#include "rankfold/base/public/strings.h"

namespace rankfold::detail {
namespace {

constexpr int deepest = 16;

// A MapWritable's ids for them count up from -127.
constexpr std::array<std::string_view, 15> built_in{
    "ArrayWritable",     "BooleanWritable", "BytesWritable",     "FloatWritable",
    "IntWritable",       "LongWritable",    "MapWritable",       "MD5Hash",
    "NullWritable",      "ObjectWritable",  "SortedMapWritable", "Text",
    "TwoDArrayWritable", "VIntWritable",    "VLongWritable"};

template <class Float>
std::string java_format(Float value) {
  if (std::isnan(value)) return "NaN";
  if (std::isinf(value)) return value > 0 ? "Infinity" : "-Infinity";
  const bool plain = value == 0 || (std::abs(value) >= Float(1e-3) && std::abs(value) < Float(1e7));
  std::array<char, 48> buffer{};
  std::string_view text(
      buffer.data(), std::to_chars(buffer.begin(), buffer.end(), value,
                                   plain ? std::chars_format::fixed : std::chars_format::scientific)
                         .ptr);
  std::string digits(take_until(text, "e"));
  if (digits.find('.') == npos) digits += ".0";
  return plain ? digits : fmt::format("{}E{}", digits, std::stoi(std::string(text)));
}

std::string read_one(JavaInput& in, std::string_view type, bool raw_bytes, int depth);

void read_entries(JavaInput& in, bool raw_bytes, int depth,
                  FunctionRef<void(const std::string&, const std::string&)> visit) {
  if (depth > deepest) throw BadRecord("maps are nested too deeply");
  std::map<std::int64_t, std::string_view> added;
  for (std::int64_t left = in.integer(1); left > 0; --left) {
    const std::int64_t id = in.integer(1);
    const std::string_view name = in.bytes(in.integer(2));
    added[id] = name.starts_with("org.apache.hadoop.io.") ? name.substr(name.rfind('.') + 1) : name;
  }
  const auto read_tagged = [&] {
    const std::int64_t id = in.integer(1);
    const auto index = static_cast<std::size_t>(id + 127);
    return read_one(in, index < built_in.size() ? built_in.at(index) : added[id], raw_bytes,
                    depth + 1);
  };
  for (std::int64_t left = in.integer(4); left > 0; --left) {
    const std::string key = read_tagged();
    visit(key, read_tagged());
  }
}

std::string read_one(JavaInput& in, std::string_view type, bool raw_bytes, int depth) {
  if (type == "Text") return std::string(in.text());
  if (type == "NullWritable") return raw_bytes ? "" : "(null)";
  if (type == "BooleanWritable") return in.integer(1) != 0 ? "true" : "false";
  if (type == "VIntWritable" || type == "VLongWritable")
    return std::to_string(in.variable_integer());
  if (type == "FloatWritable")
    return java_number(std::bit_cast<float>(static_cast<std::int32_t>(in.integer(4))));
  if (type == "DoubleWritable") return java_number(std::bit_cast<double>(in.integer(8)));
  for (const auto& [name, size] : {std::pair{"ByteWritable", 1},
                                   {"ShortWritable", 2},
                                   {"IntWritable", 4},
                                   {"LongWritable", 8}}) {
    if (type == name) return std::to_string(in.integer(size));
  }
  if (type == "BytesWritable" || type == "MD5Hash") {
    const std::string_view bytes = in.bytes(type == "MD5Hash" ? 16 : in.integer(4));
    if (raw_bytes && type != "MD5Hash") return std::string(bytes);
    const auto* start = reinterpret_cast<const unsigned char*>(bytes.data());
    return fmt::format("{:02x}",
                       fmt::join(start, start + bytes.size(), type == "MD5Hash" ? "" : " "));
  }
  if (type != "MapWritable" && type != "SortedMapWritable")
    throw BadRecord("the class " + excerpt(type) + " is not supported");
  std::string text;
  read_entries(in, false, depth, [&](const std::string& key, const std::string& value) {
    text += fmt::format("{}{}={}", text.empty() ? "" : ", ", key, value);
  });
  return fmt::format("{{{}}}", text);
}

std::string read_whole(std::string_view type, std::string_view bytes, bool raw_bytes) {
  JavaInput in(bytes);
  std::string text = read_one(in, type, raw_bytes, 0);
  if (!in.rest().empty()) throw BadRecord("a value is shorter than its stated length");
  return text;
}

}  // namespace

std::string_view JavaInput::bytes(std::int64_t count) {
  if (count < 0 || std::cmp_greater(count, rest_.size()))
    throw BadRecord("a length is out of range");
  const std::string_view taken = rest_.substr(0, static_cast<std::size_t>(count));
  rest_.remove_prefix(taken.size());
  return taken;
}

std::int64_t JavaInput::integer(int size) {
  std::uint64_t bits = 0;
  for (const char byte : bytes(size)) bits = bits << 8 | static_cast<unsigned char>(byte);
  return static_cast<std::int64_t>(bits << (64 - 8 * size)) >> (64 - 8 * size);
}

std::int64_t JavaInput::variable_integer() {
  const std::int64_t marker = integer(1);
  if (marker >= -112) return marker;
  const bool negative = marker < -120;
  std::uint64_t bits = 0;
  for (const char byte : bytes((negative ? -120 : -112) - marker))
    bits = bits << 8 | static_cast<unsigned char>(byte);
  return static_cast<std::int64_t>(negative ? ~bits : bits);
}

bool is_known_writable(std::string_view type) {
  if (type == "DoubleWritable" || type == "ByteWritable" || type == "ShortWritable") return true;
  return std::ranges::count(built_in, type) > 0 && !type.ends_with("ArrayWritable") &&
         type != "ObjectWritable";
}

std::string writable_as_text(std::string_view type, std::string_view bytes) {
  return read_whole(type, bytes, false);
}

std::string writable_content(std::string_view type, std::string_view bytes) {
  return read_whole(type, bytes, true);
}

std::optional<std::string> map_writable_entry(std::string_view bytes, std::string_view key) {
  std::optional<std::string> found;
  JavaInput in(bytes);
  read_entries(in, true, 0, [&](const std::string& name, const std::string& value) {
    if (name == key) found = value;
  });
  return found;
}

std::string java_number(double value) { return java_format(value); }
std::string java_number(float value) { return java_format(value); }

}  // namespace rankfold::detail
