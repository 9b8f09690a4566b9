// Writes records for terasort: 10 random bytes of key, the record's number in 20 digits, and a
// filler. Each depends on its number alone, so the file is the same on any number of ranks.

#include <rankfold/rankfold.h>

using namespace rankfold;

struct TeraGen {
  static constexpr About about{"teragen", "Write random records of 100 bytes",
                               "--records 10000000 -o records.bin"};
  std::uint64_t records = 1000;

  void declare(Options& options) {
    options.resumable = true;
    options.inputs_optional = true;
    options.add("--records N", records, "How many");
  }

  void run(Job& job) const {
    const auto make_record = [](std::uint64_t number, auto& emit) {
      const std::string digits = std::to_string(number);
      const std::pair key(hash_bytes(digits), static_cast<std::uint16_t>(hash_bytes(digits + "+")));
      std::string rest = std::string(20 - digits.size(), '0') + digits;
      rest.resize(90, '.');
      emit(key, rest);
    };
    job.range(records)
        .map<std::pair<std::uint64_t, std::uint16_t>, std::string>(make_record)
        .write_binary(job.output());
  }
};

int main(int argc, char** argv) { return run<TeraGen>(argc, argv); }
