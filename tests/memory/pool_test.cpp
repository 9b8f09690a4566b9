#include "rankfold/memory/pool.h"

#include "rankfold/base/public/sizes.h"
#include "rankfold/memory/spool.h"
#include "support/catch.h"
#include "support/random.h"

using namespace rankfold;
using namespace rankfold::detail;

namespace {

std::string read_all(Spool& spool, Spool::Reader::Mode mode) {
  std::string bytes;
  for (Spool::Reader reader(spool, mode); !reader.done();) bytes += reader.take_some();
  return bytes;
}

}  // namespace

TEST_CASE("a pool spills spools for a lease, and only then") {
  std::uint64_t spilled = 0;
  Pool pool(4 * mib, Scratch(""), spilled);
  Spool spool(pool);
  const std::string bytes(2 * mib, 'x');
  spool.append(bytes);
  Lease lease(pool, mib);
  CHECK(spilled == 0);
  lease.resize(3 * mib);
  CHECK(spilled >= mib);
  CHECK((read_all(spool, Spool::Reader::keep) == bytes));
}

TEST_CASE("a pool refuses what it cannot free, and gets back what a lease held") {
  std::uint64_t spilled = 0;
  Pool pool(4 * mib, Scratch(""), spilled);
  {
    Lease first(pool, 3 * mib);
    const Lease moved = std::move(first);
    CHECK_THROWS_AS(Lease(pool, 2 * mib), Error);
  }
  CHECK(Lease(pool, 4 * mib).bytes() == 4 * mib);
}

TEST_CASE("spools that fill by turns give back their bytes, as often as they are kept") {
  std::uint64_t spilled = 0;
  Pool pool(512 * kib, Scratch(""), spilled);
  std::array<Spool, 3> spools{Spool(pool), Spool(pool), Spool(pool)};
  std::array<std::string, 3> expected;
  Random random(5);
  for (int round = 0; round < 2000; ++round) {
    const std::size_t which = random.below(3);
    const std::string bytes = random.text(round % 100 == 0 ? 200000 : 300, "abc");
    spools[which].append(bytes);
    expected[which] += bytes;
  }
  CHECK(spilled > 0);
  for (std::size_t which = 0; which < 3; ++which) {
    CHECK(spools[which].size() == expected[which].size());
    CHECK((read_all(spools[which], Spool::Reader::keep) == expected[which]));
    CHECK((read_all(spools[which], Spool::Reader::drain) == expected[which]));
  }
  CHECK_THROWS_AS(read_all(spools[0], Spool::Reader::keep), std::exception);
}

TEST_CASE("pairs that cross a spool's blocks come out whole") {
  std::uint64_t spilled = 0;
  Pool pool(mib, Scratch(""), spilled);
  Spool spool(pool);
  Random random(6);
  std::vector<std::string> values(3000);
  for (std::size_t i = 0; i < values.size(); ++i) {
    values[i] = random.text(i % 300 == 0 ? 150000 : 500, "xyz");
    Bytes pair;
    append_raw_pair(pair, std::to_string(i), values[i]);
    spool.append(pair.view());
  }
  Spool::Reader reader(spool, Spool::Reader::drain);
  std::size_t seen = 0;
  for (EncodedPair pair; reader.next(pair); ++seen)
    REQUIRE((pair.key == std::to_string(seen) && pair.value == values.at(seen)));
  CHECK(seen == values.size());
}
