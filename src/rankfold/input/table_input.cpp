#include "rankfold/input/table_input.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace rankfold {

void conclude(Input& input, TableReader& reader) {
  TableReader::Findings& found = reader.found;
  Report& report = input.report();
  for (const std::string& note : found.notes) report.note(note);
  report.job_counter("empty rows") += std::exchange(found.empty_rows, 0);
  report.job_counter("empty cells") += std::exchange(found.empty_cells, 0);
  if (!input.comm().any(found.json_records > 0)) return;
  for (std::size_t i = 0; i < found.records_with.size(); ++i) {
    if (input.comm().any(found.records_with[i] > 0)) continue;
    std::set<std::string> names;
    for (const auto& of_rank : input.comm().all_gather(found.json_names)) {
      for (const std::string& name : of_rank) names.insert(excerpt(name));
    }
    const Field& field = reader.fields()[i];
    throw Error(fmt::format("no record has the field {} for {}; the first ones have {}",
                            excerpt(field.name), field.option, fmt::join(names, ", ")));
  }
}

void conclude(Input& input, DocumentReader& reader) {
  conclude(input, reader.table());
  const std::uint64_t records = input.comm().sum(reader.records);
  if (input.comm().any(reader.records_with_text > 0) || records == 0) return;
  throw Error(
      fmt::format("the input has {}, but none has any text; check --format and --text-field",
                  show_count(records, "record")));
}

}  // namespace rankfold
