#include "rankfold/input/conclude.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "rankfold/base/public/sizes.h"
#include "rankfold/base/public/strings.h"

namespace rankfold::detail {

void conclude(Input& input, TableReader& reader) {
  TableFindings& found = reader.request.found;
  Report& report = input.report();
  for (const std::string& note : found.notes) report.note(note);
  report.job_counter("empty rows") += found.empty_rows;
  report.job_counter("empty cells") += found.empty_cells;
  report.job_counter("comment lines among the rows") += found.comments;
  report.job_counter("repeated headers") += found.repeated_headers;
  found.empty_rows = found.empty_cells = found.comments = found.repeated_headers = 0;
  std::map<std::string, SpellingsSeen> by_table;
  for (const auto& of_rank : input.comm().gather(found.spellings)) {
    for (const auto& [name, seen] : of_rank) by_table[name].add(seen);
  }
  for (const auto& [name, seen] : by_table) seen.check(name);
  if (!input.comm().any(found.json_records > 0)) return;
  for (std::size_t i = 0; i < found.records_with.size(); ++i) {
    if (input.comm().any(found.records_with[i] > 0)) continue;
    std::set<std::string> names;  // on rank 0, whose message is the one shown
    for (const auto& of_rank : input.comm().gather(found.json_names)) {
      for (const std::string& name : of_rank) names.insert(excerpt(name));
    }
    const Field& field = reader.request.fields[i];
    const bool by_number = field.usual_name.empty() || reader.request.shape == Shape::table;
    throw Error(fmt::format("no record has the field {} for {}; the first ones have {}",
                            excerpt(by_number ? field.name : split(field.usual_name, "|")[0]),
                            field.option, fmt::join(names, ", ")));
  }
}

void conclude(Input& input, DocumentReader& reader) {
  conclude(input, reader.table);
  const std::uint64_t records = input.comm().sum(reader.found.records);
  if (input.comm().any(reader.found.records_with_text > 0) || records == 0) return;
  throw Error(
      fmt::format("the input has {}, but none has any text; check --format and --text-field",
                  show_count(records, "record")));
}

}  // namespace rankfold::detail
