// Sorts records of 100 bytes by their first 10. Records with equal keys keep their order.

#include <rankfold/rankfold.h>

using namespace rankfold;

struct TeraSort {
  static constexpr About about{"terasort", "Sort records of 100 bytes",
                               "records.bin -o sorted.bin"};

  static void declare(Options& options) { options.resumable = true; }

  static void run(Job& job) {
    const auto split_record = [](std::string_view record, auto& emit) {
      emit(record.substr(0, 10), record.substr(10));
    };
    job.fixed_records(100)
        .map<std::string, std::string>(split_record)
        .sort_by_key()
        .write_binary(job.output());
  }
};

int main(int argc, char** argv) { return run<TeraSort>(argc, argv); }
