// Sources without files, and binary ones at every size of shard.

#include <numeric>

#include "support/samples.h"

namespace {

using Strings = std::vector<std::string>;

template <class Open>
void check_records(Ranks& ranks, const std::string& bytes, const Strings& expected, Open open) {
  ranks.set_inputs({bytes});
  for (const std::size_t shard : {1U, 2U, 3U, 7U, 31U, 0U}) {
    CAPTURE(shard, bytes);
    ranks.settings.shard_bytes = shard;
    ranks.settings.buffer_bytes = shard % 2 == 0 ? 64 * kib : 16;
    const auto found = ranks.result_of([&](Job& job) {
      const Source<std::string_view> records = open(job);
      return records.map<std::string>([](std::string_view record, auto& emit) { emit(record); })
          .broadcast();
    });
    Strings records;
    for (const auto& pair : found) records.push_back(pair.first);
    CHECK(records == expected);
  }
}

}  // namespace

TEST_CASE("a range and the ranks' own data keep their order, and come back", "[ranks]") {
  on_ranks([](Ranks& ranks) {
    const auto as_key = [](auto number, auto& emit) { emit(number); };
    for (const std::uint64_t count : {0U, 1U, 4U, 5001U}) {
      std::string expected;
      for (std::uint64_t i = 0; i < count; ++i) expected += fmt::format("{}\n", i);
      CHECK((ranks.run([&](Job& job) { job.range(count).map<int>(as_key).write(job.output()); }) ==
             expected));
    }
    std::vector<int> own(static_cast<std::size_t>(ranks.comm.rank()) * 1500);
    std::iota(own.begin(), own.end(), -ranks.comm.rank());
    std::string expected;
    for (const auto& of_rank : ranks.comm.all_gather(own)) {
      for (const int number : of_rank) expected += fmt::format("{}\n", number);
    }
    CHECK((ranks.run([&](Job& job) { job.from_ranks(own).map<int>(as_key).write(job.output()); }) ==
           expected));
    const auto back =
        ranks.result_of([&](Job& job) { return job.from_ranks(own).map<int>(as_key).own_pairs(); });
    CHECK(std::ranges::equal(back, own, {}, &std::pair<int, Nothing>::first));
  });
}

TEST_CASE("records of a fixed size are never taken for text or an archive", "[ranks]") {
  on_ranks([](Ranks& ranks) {
    for (const char* start : {"\xef\xbb\xbf\n\r", "\x1f\x8b\x08zz", "\xff\xfezzz", "PK\3\4z"}) {
      const Strings records{start, std::string(5, '\0'), "\r\n\r\n\n", "abcde"};
      check_records(ranks, std::accumulate(records.begin(), records.end(), std::string()), records,
                    [](Job& job) { return job.fixed_records(5); });
    }
  });
}

TEST_CASE("records between a delimiter that may overlap itself", "[ranks]") {
  on_ranks({1, 3}, [](Ranks& ranks) {
    Random random(3);
    for (const std::string delimiter : {"a", "aa", "ab", "aba", "aaa", "abab"}) {
      for (int round = 0; round < 3; ++round) {
        const std::string bytes = "b" + random.text(70, std::string_view("aaabb\0", 6));
        const auto parts = split(bytes, delimiter);
        check_records(ranks, bytes, {parts.begin(), parts.end()},
                      [&](Job& job) { return job.records_between(delimiter); });
      }
    }
  });
}

TEST_CASE("a format in which every byte could start a record is split rightly", "[ranks]") {
  on_ranks([](Ranks& ranks) {
    const RecordFormat counted{[](std::string_view bytes, bool) { return 1 + bytes[0] % 16U; },
                               true};
    Random random(4);
    Strings records(30);
    for (std::string& record : records) {
      const std::string rest = random.text(15, "\1\2\3\5\7");
      record = static_cast<char>(rest.size()) + rest;
    }
    const std::string bytes = std::accumulate(records.begin(), records.end(), std::string());
    check_records(ranks, bytes, records, [&](Job& job) { return job.records_of(counted); });
    ranks.set_inputs({bytes + "\7a"});
    ranks.settings.shard_bytes = 20;
    const auto count = [&](Job& job) { job.write(std::to_string(job.records_of(counted).size())); };
    CHECK(ranks.error_of(count).ends_with("the file ends within a record"));
  });
}

TEST_CASE("an HDF5 array that a job wrote can be read in slices", "[ranks]") {
  on_ranks([](Ranks& ranks) {
    ranks.settings.output.path = ranks.path("squares.h5");
    ranks.run([](Job& job) {
      const auto numbers = job.range(1000).map<int>([](std::uint64_t i, auto& emit) { emit(i); });
      job.write_hdf5(job.output(), "test", 1, [&](Hdf5Arrays& file) {
        file.write<std::uint32_t>("squares", numbers,
                                  [](int i, Nothing, auto& add) { add(i * i); });
      });
    });
    ranks.settings.inputs = {ranks.settings.output.path};
    ranks.settings.output.path = ranks.path("output");
    const auto read = [](const ArraySlice& slice) {
      return [slice](Job& job) {
        const auto give = [](ArrayRow<double> row, auto& emit) { emit(row.index, row.values); };
        job.array_rows<double>(slice).map<int, std::vector<double>>(give).write(job.output());
      };
    };
    CHECK(ranks.run(read({"squares", {10, 13}})) == "10\t100\n11\t121\n12\t144\n");
    CHECK(ranks.error_of(read({"squares", {0, 1001}}))
              .ends_with("has 1,000 rows, and the job asks for 0 to 1001"));
    CHECK(ranks.error_of(read({"cubes"})).find("has no array") != npos);
  });
}
