#include "rankfold/input/conclude.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "rankfold/base/public/sizes.h"
#include "rankfold/base/public/strings.h"
#include "rankfold/formats/table/show_names.h"
#include "rankfold/text/nearest_names.h"

namespace rankfold::detail {

void conclude(Input& input, TableReader& reader,
              std::optional<FunctionRef<void(std::size_t field)>> on_mixed_case) {
  TableFindings& found = reader.request.found;
  Report& report = input.report();
  if (input.is_uncounted())
    found.empty_rows = found.empty_cells = found.comments = found.repeated_headers = 0;
  for (const std::string& note : found.notes) report.note(note);
  report.job_counter("empty rows") += found.empty_rows;
  report.job_counter("empty cells") += found.empty_cells;
  report.job_counter("comment lines among the rows") += found.comments;
  report.job_counter("repeated headers") += found.repeated_headers;
  found.empty_rows = found.empty_cells = found.comments = found.repeated_headers = 0;
  std::map<std::string, CandidatesSeen> by_column;
  for (const auto& of_rank : input.comm().gather(found.candidates)) {
    for (const auto& [column, seen] : of_rank) by_column[column].add(seen);
  }
  for (const auto& [column, seen] : by_column) seen.check(column.substr(0, column.rfind('\n')));

  if (!input.comm().any(found.json_records > 0)) return;
  const std::size_t fields = reader.request.fields.size();
  std::vector<std::uint64_t> counts = found.records_with;
  counts.resize(3 * fields);
  input.comm().sum(counts);
  for (std::size_t i = 0; i < fields; ++i) {
    if (counts[fields + i] > 0 && counts[2 * fields + i] > 0) {
      if (on_mixed_case) (*on_mixed_case)(i);
      if (!on_mixed_case)
        throw Error(
            fmt::format("far below their start, records have {} as well as a member that the first "
                        "ones gave for it",
                        excerpt(reader.request.fields[i].name)));
    }
    if (counts[i] > 0) continue;
    std::set<std::string> names;  // on rank 0, whose message is the one shown
    for (const auto& of_rank : input.comm().gather(found.json_names)) {
      names.insert(of_rank.begin(), of_rank.end());
    }
    const Field& field = reader.request.fields[i];
    const bool by_number = field.usual_name.empty() || reader.request.shape == Shape::table;
    const std::string nearest = nearest_names(field.name, std::vector(names.begin(), names.end()));
    throw Error(fmt::format("no record has the field {} for {}; {}the first ones have {}",
                            excerpt(by_number ? field.name : split(field.usual_name, "|")[0]),
                            field.option, nearest.empty() ? "" : nearest + ", and ",
                            show_names(names)));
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
