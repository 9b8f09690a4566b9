#pragma once

// Hadoop's serialized values. Malformed ones throw a BadRecord.

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace rankfold::detail {

// Reads big-endian fields from the front of some bytes.
class JavaInput {
 public:
  explicit JavaInput(std::string_view bytes) : rest_(bytes) {}

  std::string_view rest() const { return rest_; }
  std::string_view bytes(std::int64_t count);
  std::int64_t integer(int size);  // signed
  std::int64_t variable_integer();
  std::string_view text() { return bytes(variable_integer()); }

 private:
  std::string_view rest_;
};

// Classes are named without their package, org.apache.hadoop.io.
bool is_known_writable(std::string_view type);

// As its toString() gives it.
std::string writable_as_text(std::string_view type, std::string_view bytes);
// The same, except that a BytesWritable gives its bytes.
std::string writable_content(std::string_view type, std::string_view bytes);
// The content of a MapWritable's entry.
std::optional<std::string> map_writable_entry(std::string_view bytes, std::string_view key);

// As Java's Double.toString and Float.toString.
std::string java_number(double value);
std::string java_number(float value);

}  // namespace rankfold::detail
