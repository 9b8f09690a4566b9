// Sets the top words of two word counts side by side, with each word's rank in both.

#include <fmt/format.h>
#include <rankfold/rankfold.h>

#include "jobs.h"

using namespace rankfold;

namespace {

// A word's places from 0, and its counts per million, on the two sides.
using Standing = std::pair<std::array<std::uint64_t, 2>, std::array<double, 2>>;
constexpr std::uint64_t absent = UINT64_MAX;

Dataset<std::string, Standing> standings(Job& job, std::size_t side) {
  std::uint64_t own_total = 0;
  const auto parse = [&](const Row& row, auto& emit) {
    const auto count = parse_exactly<std::uint64_t>(Number::text_of(row.number(1).key()));
    if (!count) throw BadRecord("not a word and its count: " + excerpt(row.raw()));
    own_total += *count;
    emit(row.text(0), *count);
  };
  Input& input = job.input({job.settings().inputs[side]});
  const auto counts = job.rows(input, {.header = false}, {{"1"}, {"2", Field::Use::number}})
                          .map_reduce<std::string, std::uint64_t>(parse, std::plus{});
  const double total = std::max(1.0, static_cast<double>(job.comm().sum(own_total)));
  const auto stand = [&](const std::string& word, const auto& placed, auto& emit) {
    Standing at{{absent, absent}, {}};
    at.first[side] = placed.second;
    at.second[side] = static_cast<double>(placed.first) * 1e6 / total;
    emit(word, at);
  };
  return counts.sort_by(largest_value).with_positions().map<std::string, Standing>(stand);
}

Standing unite(const Standing& a, const Standing& b) {
  return {{std::min(a.first[0], b.first[0]), std::min(a.first[1], b.first[1])},
          {a.second[0] + b.second[0], a.second[1] + b.second[1]}};
}

void write_line(const std::string& word, const Standing& at, TextWriter& out) {
  const auto rank = [](std::uint64_t place) {
    return place == absent ? "" : fmt::to_string(place + 1);
  };
  append_tsv_line(out.text(), word, rank(at.first[0]), rank(at.first[1]), at.second);
}

struct Compare {
  static constexpr About about{"compare", "Compare the top words of two word counts",
                               "news.tsv medline.tsv --top 20"};
  std::uint64_t top = 20;

  void declare(Options& options) { options.add("--top N", top, "Words from each side"); }

  void run(Job& job) const {
    if (job.settings().inputs.size() != 2)
      throw UsageError("compare takes two word counts, as files or directories");
    const auto in_one = [&](auto&, Standing at) { return std::ranges::min(at.first) < top; };
    const auto in_both = [&](auto&, Standing at) { return std::ranges::max(at.first) < top; };
    const auto a = standings(job, 0);
    const auto words = a.followed_by(standings(job, 1))
                           .map_reduce<std::string, Standing>(each_pair, &unite)
                           .filter(in_one);
    const std::uint64_t shared = words.filter(in_both).size();
    job.note(fmt::format("overlap: {} in both top {}", show_count(shared, "word"), top));
    words.sort_by([](auto&, const Standing& at) { return at.first; })
        .write(job.output(), "word\trank_a\trank_b\tper_million_a\tper_million_b\n", write_line);
  }
};

}  // namespace

Command jobs::compare() { return command<Compare>(); }
