#pragma once

// The compact encoding of values, for records and for control messages. It has no field tags or
// versions, so both sides must know the type.
//
// | Type              | Bytes                                                 |
// |-------------------|-------------------------------------------------------|
// | integer           | A varint, zigzagged if it is signed                   |
// | float, enum       | As it is in memory                                    |
// | string, container | The size as a varint; then the bytes, or the elements |
// | optional          | 0; or 1 and the value                                 |
// | struct, tuple     | Its members, one after another                        |

#include "rankfold/base/public/bytes.h"
#include "rankfold/base/raw_bytes.h"
#include "rankfold/encoding/conversion.h"

namespace rankfold::detail {

class ValueWriter : public FieldVisitor<ValueWriter, true> {
 public:
  explicit ValueWriter(Bytes& out) : out_(out) {}

  template <class T>
  void visit(const T& value) {
    if constexpr (std::is_floating_point_v<T> || std::is_enum_v<T>) {
      out_.append(bytes_of(&value));
    } else if constexpr (std::is_unsigned_v<T>) {
      out_.append_varint(value);
    } else if constexpr (std::is_integral_v<T>) {
      const auto bits = static_cast<std::uint64_t>(std::int64_t{value});
      out_.append_varint(value < 0 ? ~(bits << 1) : bits << 1);
    } else if constexpr (Text<T>) {
      out_.append_varint(value.size());
      out_.append(value);
    } else if constexpr (is_instance<T, std::optional>) {
      visit(value.has_value());
      if (value) visit(*value);
    } else if constexpr (Container<T>) {
      out_.append_varint(value.size());
      for (const typename T::value_type& element : value) visit(element);
    } else {
      visit_members(value);
    }
  }

 private:
  Bytes& out_;
};

class ValueReader : public FieldVisitor<ValueReader, false> {
 public:
  explicit ValueReader(const char* in) : in_(in) {}

  template <class T>
  void visit(T& value) {
    if constexpr (std::is_floating_point_v<T> || std::is_enum_v<T>) {
      value = load<T>(in_);
      in_ += sizeof(T);
    } else if constexpr (std::is_unsigned_v<T>) {
      value = static_cast<T>(get_varint(in_));
    } else if constexpr (std::is_integral_v<T>) {
      const std::uint64_t bits = get_varint(in_);
      value = static_cast<T>((bits & 1) != 0 ? ~(bits >> 1) : bits >> 1);
    } else if constexpr (Text<T>) {
      value = text();
    } else if constexpr (is_instance<T, std::optional>) {
      read_optional(value, get_varint(in_) != 0);
    } else if constexpr (std::same_as<T,
                                      std::vector<std::string>>) {  // the strings keep their room
      value.resize(get_varint(in_));
      for (std::string& element : value) element = text();
    } else if constexpr (Container<T>) {
      read_elements(value, [left = get_varint(in_)]() mutable { return left-- > 0; });
    } else {
      visit_members(value);
    }
  }

  std::string_view text() {
    const std::size_t size = get_varint(in_);
    in_ += size;
    return {in_ - size, size};
  }

 private:
  const char* in_;
};

// Calls `writer.visit` as if `given` had first been converted to T, but copies no string.
template <class T, class Writer, class Given>
void write_as(Writer& writer, const Given& given) {
  if constexpr (std::same_as<T, Given>) {
    writer.visit(given);
  } else if constexpr (Text<T>) {
    writer.visit(std::string_view(given));
  } else if constexpr (TupleLike<T> && TupleLike<Given>) {
    static_assert(std::tuple_size_v<T> == std::tuple_size_v<Given>, "wrong number of fields");
    [&]<std::size_t... I>(std::index_sequence<I...>) {
      (write_as<std::tuple_element_t<I, T>>(writer, std::get<I>(given)), ...);
    }
    (std::make_index_sequence<std::tuple_size_v<T>>{});
  } else if constexpr (std::same_as<T, std::vector<std::string>> &&
                       std::is_convertible_v<const Given&, std::span<const std::string_view>> &&
                       std::same_as<Writer, ValueWriter>) {
    writer.visit(given.size());
    for (const std::string_view element : given) writer.visit(element);
  } else {
    writer.visit(converted<T>(given));
  }
}

template <class T, class Given>
void append_value(Bytes& out, const Given& value) {
  ValueWriter writer(out);
  write_as<T>(writer, value);
}

template <class T>
std::string encode_value(const T& value) {
  Bytes out;
  append_value<T>(out, value);
  return std::string(out.view());
}

template <class T>
void decode_value(std::string_view bytes, T& value) {
  ValueReader(bytes.data()).visit(value);
}

template <class T>
T decode_value(std::string_view bytes) {
  T value{};
  decode_value(bytes, value);
  return value;
}

}  // namespace rankfold::detail
