#include <map>
#include <set>
#include <vector>

#include "rankfold/encoding/encoded_pair.h"
#include "rankfold/encoding/key_codec.h"
#include "rankfold/encoding/packed_key.h"
#include "rankfold/output/public/rows.h"
#include "support/catch.h"
#include "support/random.h"
#include "text/tdm/packed_numbers.h"

using namespace rankfold;
using namespace rankfold::detail;

TEST_CASE("packed numbers of every width") {
  for (int bits = 0; bits < 64; ++bits) {
    const std::vector<std::uint64_t> numbers{1, std::uint64_t{1} << bits, 0,
                                             UINT64_MAX >> (63 - bits)};
    jobs::PackedNumbers packed;
    packed.assign(numbers);
    const auto copy = decode_value<jobs::PackedNumbers>(encode_value(packed));
    REQUIRE(copy.size() == numbers.size());
    for (std::size_t i = 0; i < numbers.size(); ++i) CHECK(copy[i] == numbers[i]);
  }
}
using namespace std::string_view_literals;

namespace {

using Key = std::tuple<std::string, std::int64_t, std::vector<std::string>, std::optional<double>,
                       std::uint64_t>;

Key random_key(Random& random) {
  const auto text = [&] { return random.text(2, "\0\1\2a\xff"sv); };
  const auto number = [&] {
    return static_cast<std::int64_t>(random.bits()) >>
           (random.below(2) == 0 ? 63 : random.below(64));
  };
  Key key{text(), number(), {}, {}, static_cast<std::uint64_t>(number())};
  while (random.below(3) == 0) std::get<2>(key).push_back(text());
  if (random.below(2) == 0) std::get<3>(key) = static_cast<double>(number()) / 7;
  return key;
}

template <class T>
std::string encoded(const T& key) {
  Bytes out;
  append_key<T>(out, key);
  return std::string(out.view());
}

}  // namespace

TEST_CASE("encoded keys compare as the keys do, and read back") {
  Random random(3);
  for (int round = 0; round < 5000; ++round) {
    const Key a = random_key(random);
    Key b = random_key(random);
    if (round % 2 == 0) std::get<0>(b) = std::get<0>(a);
    CHECK((encoded(a) < encoded(b)) == (a < b));
    CHECK((encoded(Descending{a}) < encoded(Descending{b})) == (b < a));
    Descending<Key> back;
    decode_key(encoded(Descending{a}), back);
    CHECK(back.value == a);
    CHECK(decode_value<Key>(encode_value(a)) == a);
  }
}

TEST_CASE("a record holds a value of any length") {
  for (const std::size_t size : {0U, 126U, 127U, 128U, 16381U, 16382U, 3000000U}) {
    Bytes out;
    append_pair<std::string>(out, "key", std::string(size, 'v'));
    const EncodedPair record = pair_at(out.data());
    CHECK(record.key == "key");
    CHECK(record.whole.size() == out.size());
    CHECK((decode_value<std::string>(record.value) == std::string(size, 'v')));
  }
}

TEST_CASE("fields are separated by tabs, and escaped") {
  Bytes out;
  append_tsv_line(out, std::pair("a\tb\nc\rd\\"sv, -3), Nothing{}, std::optional<int>(), 0.1,
                  ExactSum(1e22));
  CHECK(out.view() == "a\\tb\\nc\\rd\\\t-3\t\t0.1\t1e+22\n");
}

TEST_CASE("only plain decimal names have a value") {
  Random random(9);
  for (int round = 0; round < 20000; ++round) {
    const std::string text = random.text(10, round % 2 == 0 ? "0123456789"sv : "0199/:\xb5\0"sv);
    const auto value = parse_exactly<std::uint32_t>(text);
    const bool plain = value && text.size() <= 8 && std::to_string(*value) == text;
    REQUIRE(PackedKey::of_short(text).as_number() == (plain ? *value : UINT32_MAX));
  }
}

TEST_CASE("no first eight bytes make keys hash alike") {
  for (const std::uint64_t start :
       {0UL, ~0UL, 0xa0761d6478bd642fUL, 0xe7037ed1a0b428dbUL, 0x9e3779b97f4a7c15UL}) {
    std::set<std::uint64_t> slots;
    for (int i = 0; i < 1000; ++i) {
      const std::string key = std::string(reinterpret_cast<const char*>(&start), 8) +
                              std::to_string(i) + std::string(16, ' ');
      slots.insert(PackedKey::of_short(std::string_view(key).substr(0, 12)).hash(1) >> 48);
    }
    CHECK(slots.size() > 950);
  }
}
