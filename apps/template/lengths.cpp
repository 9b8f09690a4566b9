// For each length of word: how many there are, and the first in byte order.

#include <rankfold/rankfold.h>

namespace {

// A value type of the job's own. Its fields become the output's columns.
struct Words {
  std::uint64_t count = 0;
  std::string first;

  template <class Archive>
  void serialize(Archive& archive, unsigned /*version*/) {
    archive& count& first;
  }
};

struct Lengths {
  static constexpr rankfold::About about{"lengths", "Count words by their length",
                                         "corpus/ --shortest 4"};
  std::size_t shortest = 1;

  void declare(rankfold::Options& options) {
    options.resumable = true;  // its mapper changes nothing outside itself
    options.add("--shortest N", shortest, "Leave out words of fewer bytes");
  }

  void run(rankfold::Job& job) const {
    const auto by_length = [&](std::string_view text, auto& emit) {
      rankfold::for_each_word(text, [&](std::string_view word) {
        if (word.size() >= shortest) emit(word.size(), Words{1, std::string(word)});
      });
    };
    const auto add = [](Words& total, const Words& more) {
      total.count += more.count;
      if (more.first < total.first) total.first = more.first;
    };
    job.text().map_reduce<std::size_t, Words>(by_length, add).write(job.output());
  }
};

}  // namespace

int main(int argc, char** argv) { return rankfold::run<Lengths>(argc, argv); }
