// Writes a benchmark's input to standard output, the same bytes every time.

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <cstdio>
#include <numeric>
#include <random>
#include <string>
#include <vector>

namespace {

class Generator {
 public:
  // `count` words of 6 to 11 letters, drawn evenly from `distinct`, ten to a line.
  void words(std::uint64_t count, std::uint64_t distinct) {
    for (std::uint64_t i = 1; i <= count; ++i) {
      const std::uint64_t word = below(distinct);
      std::string letters;
      std::uint64_t digits = word * 200'000'033 % 308'915'776;  // one to one below 26^6
      for (int place = 0; place < 6; ++place, digits /= 26) letters += letter(digits);
      digits = word * 0x9e3779b97f4a7c15 >> 20;
      for (std::uint64_t extra = word % 6; extra > 0; --extra, digits /= 26)
        letters += letter(digits);
      print("{}{}", letters, i % 10 == 0 ? '\n' : ' ');
    }
  }

  // R-MAT with parameters 0.57, 0.19 and 0.19, and shuffled ids.
  template <bool with_weights>
  void rmat(std::uint64_t scale, std::uint64_t edges_per_vertex) {
    const std::vector<std::uint32_t> ids = shuffled_ids(scale);
    for (std::uint64_t edge = 0; edge < ids.size() * edges_per_vertex; ++edge) {
      std::size_t from = 0;
      std::size_t to = 0;
      for (std::uint64_t bit = 0; bit < scale; ++bit) {
        const std::uint64_t draw = below(100);
        from = 2 * from + static_cast<std::size_t>(draw >= 76);
        to = 2 * to + static_cast<std::size_t>(draw - 57 < 19) +
             static_cast<std::size_t>(draw >= 95);
      }
      if (with_weights) {
        // A repeated edge has one weight, since peers keep its first and not its least.
        const std::uint64_t mixed = (std::uint64_t{ids[from]} << 32 | ids[to]) * 0x9e3779b97f4a7c15;
        print("{} {} {}\n", ids[from], ids[to],
              1 + ((mixed ^ mixed >> 32) * 0xd6e8feb86659fd93 >> 32) % 255);
      } else {
        print("{} {}\n", ids[from], ids[to]);
      }
    }
  }

  // Communities of 20 to 2,000 vertices, in which seven in ten of a vertex's edges stay.
  void planted(std::uint64_t scale, std::uint64_t edges_per_vertex) {
    const std::vector<std::uint32_t> ids = shuffled_ids(scale);
    for (std::size_t first = 0, size = 0; first < ids.size(); first += size) {
      size = std::min<std::size_t>(20 + below(45) * below(45), ids.size() - first);
      for (std::uint64_t edge = 0; edge < size * edges_per_vertex; ++edge) {
        const std::size_t from = first + below(size);
        print("{} {}\n", ids[from], ids[below(10) < 7 ? first + below(size) : below(ids.size())]);
      }
    }
  }

  // A grid, numbered by rows, with so many in 100 of its streets. One in ten goes one way.
  void roads(std::uint64_t side, std::uint64_t percent) {
    for (std::uint64_t from = 0; from < side * side; ++from) {
      for (const std::uint64_t to : {from % side + 1 < side ? from + 1 : from, from + side}) {
        if (to == from || to >= side * side || below(100) >= percent) continue;
        const std::uint64_t draw = below(20);
        if (draw != 0) print("{} {}\n", from, to);
        if (draw != 1) print("{} {}\n", to, from);
      }
    }
  }

  // Shaped like the NBER patent citations: a few patents are cited very often.
  void citations(std::uint64_t rows, std::uint64_t patents) {
    print("\"CITING\",\"CITED\"\n");
    for (std::uint64_t row = 0; row < rows; ++row) {
      const double draw = static_cast<double>(random_() >> 11) * 0x1p-53;
      const auto popularity =
          static_cast<std::uint64_t>(draw * draw * static_cast<double>(patents));
      print("{},{}\n", 3'858'241 + row / 10, 1'000'000 + popularity * 2'654'435'761 % patents);
    }
  }

  // Shaped like a search engine's query log, with the time in field 3.
  void log(std::uint64_t rows, std::uint64_t days) {
    constexpr std::array topics{"weather forecast", "cheap flights to lisbon", "bread recipe",
                                "bus times", "how do tides work"};
    print("AnonID\tQuery\tQueryTime\tItemRank\tClickURL\n");
    for (std::uint64_t row = 0; row < rows; ++row) {
      const std::uint64_t day = below(days);
      const std::array<std::uint64_t, 6> draws{
          below(topics.size()), below(24), below(60), below(60), below(10), below(9999)};
      print("{}\t{}\t2006-{:02}-{:02} {:02}:{:02}:{:02}\t{}\thttp://site{}.example\n",
            100 + row / 50, topics.at(draws[0]), 3 + day / 30, 1 + day % 30, draws[1], draws[2],
            draws[3], 1 + draws[4], draws[5]);
    }
  }

  // Shaped like the db-benchmark's table for grouping, where id3 and id6 have `many` values.
  void groups(std::uint64_t rows, std::uint64_t many) {
    print("id1,id2,id3,id4,id5,id6,v1,v2,v3\n");
    for (std::uint64_t row = 0; row < rows; ++row) {
      const std::array<std::uint64_t, 9> d{below(100), below(100), below(many),
                                           below(100), below(100), below(many),
                                           below(5),   below(15),  below(100'000'000)};
      print("id{:03},id{:03},id{:010},{},{},{},{},{},{}\n", d[0] + 1, d[1] + 1, d[2] + 1, d[3] + 1,
            d[4] + 1, d[5] + 1, d[6] + 1, d[7] + 1, static_cast<double>(d[8] + 100) / 1e6);
    }
  }

  // A month of a web server's log. Clients, pages and referrers are few and frequent, or many and
  // rare.
  void requests(std::uint64_t rows, std::uint64_t clients) {
    constexpr std::array sections{"products",   "products",      "articles",
                                  "static/img", "api/v2/orders", "search"};
    constexpr std::array agents{"Mozilla/5.0 (X11; Linux x86_64) Firefox",
                                "Mozilla/5.0 (iPhone) Mobile Safari",
                                "Mozilla/5.0 (Windows NT 10.0; Win64) Chrome", "FinderBot", "curl"};
    constexpr std::array statuses{200, 200, 200, 200, 200, 200, 200, 304, 304, 404, 302, 500};
    const auto skewed = [this](std::uint64_t most) {
      return below(1 + below(1 + below(1 + below(most))));
    };
    print("id,time,ip,method,path,status,bytes,millis,referer,agent\n");
    for (std::uint64_t row = 0; row < rows; ++row) {
      const std::uint64_t second = row * 30 * 86400 / rows + below(20);
      const std::uint64_t client = skewed(4 * clients) * 2654435761 % (1U << 24U);
      const std::array<std::uint64_t, 9> d{
          below(10),         below(sections.size()), skewed(300'000), below(statuses.size()),
          skewed(2'000'000), 10 + skewed(400'000),   below(3),        skewed(5000),
          skewed(500)};
      print("{},2024-05-{:02} {:02}:{:02}:{:02},10.{}.{}.{},{},/{}/{},{},{},{}.{},", row + 1,
            1 + second / 86400, second / 3600 % 24, second / 60 % 60, second % 60, client >> 16U,
            client >> 8U & 255U, client & 255U, d[0] == 0 ? "POST" : "GET", sections.at(d[1]), d[2],
            statuses.at(d[3]), d[4], d[5] / 10, d[5] % 10);
      if (d[6] > 0)
        print("https://{}site{}.example/post/{}", d[7] % 2 == 0 ? "www." : "", d[7], d[8]);
      print(",{}/{}.0\n", agents.at(client % agents.size()), 90 + client % 41);
    }
  }

  // A row for each of `rows` keys, to join with; the keys are 1 and so on, shuffled by `stride`.
  void keyed(std::uint64_t rows, std::uint64_t stride) {
    print("id,label,v4\n");
    for (std::uint64_t row = 0; row < rows; ++row) {
      const std::array<std::uint64_t, 2> draws{below(1000), below(1'000'000)};
      print("{},name{},{}\n", 1 + row * stride % rows, draws[0], draws[1]);
    }
  }

  // Orders of three years. Of the URLs, a few are frequent and a million are rare.
  void orders(std::uint64_t rows, std::uint64_t customers) {
    constexpr std::array statuses{"paid",    "paid", "paid",     "shipped",
                                  "shipped", "open", "returned", "cancelled"};
    constexpr std::array remarks{"",
                                 "leave at the door",
                                 R"("call first, then ring twice")",
                                 R"("says ""fragile"" on the box")",
                                 R"("a gift, so no invoice, please")",
                                 ""};
    print("id,at,customer,status,quantity,price,url,remark\n");
    for (std::uint64_t row = 0; row < rows; ++row) {
      const std::array<std::uint64_t, 12> d{below(3),
                                            below(12),
                                            below(28),
                                            below(24),
                                            below(60),
                                            below(60),
                                            below(customers),
                                            below(statuses.size()),
                                            below(9),
                                            below(50'000),
                                            below(std::uint64_t{2} << below(20)),
                                            below(remarks.size())};
      print(
          "{},{}-{:02}-{:02} "
          "{:02}:{:02}:{:02},c{},{},{},{}.{:02},https://shop.example.com/catalogue/department-{}/"
          "item-{}?source=newsletter,{}\n",
          row + 1, 2022 + d[0], d[1] + 1, d[2] + 1, d[3], d[4], d[5], d[6], statuses.at(d[7]),
          d[8] + 1, d[9] / 100, d[9] % 100, d[10] % 40, d[10], remarks.at(d[11]));
    }
  }

  void customers(std::uint64_t rows, std::uint64_t countries) {
    print("customer,name,country\n");
    for (std::uint64_t row = 0; row < rows; ++row) {
      const std::array<std::uint64_t, 2> draws{below(100'000), below(countries)};
      print("c{},name{},country{}\n", row, draws[0], draws[1]);
    }
  }

  void candidates(std::uint64_t rows, std::uint64_t stations) {
    print("station,degrees\n");
    for (std::uint64_t row = 0; row < rows; ++row) {
      const std::array<std::uint64_t, 2> draws{below(stations), below(900)};
      print("station{},{:.1f}\n", draws[0], (static_cast<double>(draws[1]) - 400) / 10);
    }
  }

  bool flush() {
    const bool whole = std::fwrite(text_.data(), 1, text_.size(), stdout) == text_.size();
    text_.clear();
    return whole && std::fflush(stdout) == 0 && std::ferror(stdout) == 0;
  }

 private:
  static char letter(std::uint64_t digits) { return static_cast<char>('a' + digits % 26); }
  std::uint64_t below(std::uint64_t bound) { return (random_() >> 32) * bound >> 32; }

  template <class... Args>
  void print(fmt::format_string<Args...> format, Args&&... args) {
    fmt::format_to(fmt::appender(text_), format, std::forward<Args>(args)...);
    if (text_.size() > 1 << 20) flush();
  }

  std::vector<std::uint32_t> shuffled_ids(std::uint64_t scale) {
    std::vector<std::uint32_t> ids(std::size_t{1} << scale);
    std::iota(ids.begin(), ids.end(), 0);
    for (std::size_t i = ids.size(); i > 1; --i) std::swap(ids[i - 1], ids[below(i)]);
    return ids;
  }

  std::mt19937_64 random_{1};
  fmt::memory_buffer text_;
};

}  // namespace

int main(int argc, char** argv) {
  Generator generator;
  using Kind = std::pair<std::string_view, void (Generator::*)(std::uint64_t, std::uint64_t)>;
  for (const auto& [name, make] :
       {Kind{"words", &Generator::words}, Kind{"rmat", &Generator::rmat<false>},
        Kind{"weighted", &Generator::rmat<true>}, Kind{"citations", &Generator::citations},
        Kind{"planted", &Generator::planted}, Kind{"roads", &Generator::roads},
        Kind{"log", &Generator::log}, Kind{"groups", &Generator::groups},
        Kind{"requests", &Generator::requests}, Kind{"keyed", &Generator::keyed},
        Kind{"orders", &Generator::orders}, Kind{"customers", &Generator::customers},
        Kind{"readings", &Generator::candidates}}) {
    if (argc != 4 || name != argv[1]) continue;
    (generator.*make)(std::strtoull(argv[2], nullptr, 10), std::strtoull(argv[3], nullptr, 10));
    return generator.flush() ? 0 : 1;
  }
  std::fputs(
      "usage: generate words COUNT DISTINCT | rmat|weighted|planted SCALE DEGREE | "
      "roads SIDE PERCENT | citations ROWS PATENTS | "
      "log ROWS DAYS | groups ROWS MANY | keyed ROWS STRIDE | orders ROWS CUSTOMERS | "
      "customers ROWS COUNTRIES | readings ROWS STATIONS | requests ROWS CLIENTS\n",
      stderr);
  return 2;
}
