// Counts the runs of k bases in a FASTQ file. Its records are hard to find from the middle, since a
// line of qualities may start with @ too. The format only measures a record, and need not care.

#include <rankfold/rankfold.h>

using namespace rankfold;

std::optional<std::size_t> fastq_length(std::string_view bytes, bool is_all) {
  if (is_line_end(bytes[0])) return 1;  // a blank line is a record without bases
  if (bytes[0] != '@') throw BadRecord("a FASTQ record starts with @");
  std::string_view rest = bytes;
  std::array<std::string_view, 4> lines;
  for (std::string_view& line : lines) line = trim(take_until(rest, "\n"));
  if (rest.empty() && !is_all) return std::nullopt;
  if (!lines[2].starts_with('+') || lines[1].size() != lines[3].size())
    throw BadRecord("a FASTQ record has four lines: a name, bases, a + and as many qualities");
  return bytes.size() - rest.size();
}

struct KMers {
  static constexpr About about{"kmers", "Count the k-mers in FASTQ", "reads.fastq.gz -k 21"};
  std::size_t k = 21;

  void declare(Options& options) {
    options.resumable = true;
    options.add("-k N", k, std::pair(1U, 1000U), "Bases in a run");
  }

  void run(Job& job) const {
    const auto count_runs = [&](std::string_view record, auto& emit) {
      take_until(record, "\n");
      std::string bases(take_until(record, "\n"));
      for (std::size_t end = 1, known = 0; char& base : bases) {
        if (is_letter(base)) base &= ~0x20;  // to upper case
        known = std::string_view("ACGT").find(base) == npos ? 0 : known + 1;
        if (known >= k) emit(std::string_view(bases).substr(end - k, k), 1);
        ++end;
      }
    };
    job.records_of({fastq_length})
        .map_reduce<std::string, std::uint64_t>(count_runs, std::plus{})
        .write(job.output());
  }
};

int main(int argc, char** argv) { return run<KMers>(argc, argv); }
