#include "rankfold/output/parquet/write_parquet.h"

#include <arrow/type.h>

#include <set>

#include "rankfold/base/public/integers.h"
#include "rankfold/comm/via_root.h"
#include "rankfold/output/ordered_writer.h"
#include "rankfold/output/parquet/footer.h"
#include "rankfold/output/parquet/type_survey.h"

namespace rankfold::detail {
namespace {

struct Placement {
  std::uint32_t number = 0;  // among all groups
  std::uint64_t part = 0;
  bool starts_file = false;
  std::string footer;  // if it ends one

  template <class Archive>
  void serialize(Archive& archive, unsigned /*version*/) {
    archive& number& part& starts_file& footer;
  }
};

// At most `most_parts`, of about equal sizes.
std::vector<std::vector<Placement>> place_groups(
    const std::vector<std::vector<EncodedGroup>>& by_rank, std::size_t most_parts) {
  std::vector<std::vector<Placement>> placements(by_rank.size());
  std::vector<std::pair<const EncodedGroup*, Placement*>> all;
  std::uint64_t total = 0;
  for (std::size_t rank = 0; rank < by_rank.size(); ++rank) {
    placements[rank].resize(by_rank[rank].size());
    for (std::size_t i = 0; i < by_rank[rank].size(); ++i) {
      all.emplace_back(&by_rank[rank][i], &placements[rank][i]);
      total += by_rank[rank][i].bytes;
    }
  }
  std::ranges::stable_sort(all, {}, [](const auto& one) { return one.first->segment; });
  std::uint64_t done = 0;
  for (std::uint32_t number = 0; const auto& [group, placement] : all) {
    placement->number = number++;
    placement->part =
        static_cast<std::uint64_t>(Uint128{done + group->bytes / 2} * most_parts / (total + 1));
    done += group->bytes;
  }
  std::vector<const EncodedGroup*> in_file;
  for (std::size_t i = 0; i < all.size(); ++i) {
    Placement& placement = *all[i].second;
    placement.starts_file = in_file.empty();
    in_file.push_back(all[i].first);
    if (i + 1 < all.size() && all[i + 1].second->part == placement.part) continue;
    placement.footer = footer_for(in_file);
    in_file.clear();
  }
  return placements;
}

std::shared_ptr<arrow::Schema> agree_on_schema(Comm& comm, const Output& output,
                                               const TypeSurvey& survey,
                                               const std::vector<std::string>& names) {
  const auto columns =
      fold_at_root(comm, survey.columns, [](std::vector<std::vector<ColumnFacts>>& all) {
        for (std::size_t rank = 1; rank < all.size(); ++rank) {
          for (std::size_t i = 0; i < all[0].size(); ++i) all[0][i].add(all[rank][i]);
        }
        return all[0];
      });
  arrow::FieldVector fields;
  std::set<std::string_view> seen;
  for (const std::string& name : names) {
    check_is_utf8(name, "Parquet", output.name());
    if (!seen.insert(name).second)
      throw Error("Parquet cannot hold two columns named " + excerpt(name));
    fields.push_back(arrow::field(name, columns[fields.size()].arrow_type()));
  }
  return arrow::schema(fields);
}

}  // namespace

void write_parquet(Engine& engine, Output& output, const RowPlan& plan, ScanRows scan,
                   FunctionRef<void(ColumnSink&)> give_example) {
  Comm& comm = engine.comm;
  const bool has_parts = output.kind() == Output::Kind::directory;
  if (output.written() && !has_parts)
    throw Error("Parquet cannot follow what " + output.name() + " holds");
  TypeSurvey survey(output, plan);
  Listener nobody;
  scan(nobody, survey);
  engine.report.counter("lines_written") += survey.rows;
  const bool is_empty = !comm.any(survey.rows > 0);
  if (is_empty) give_example(survey);

  GroupEncoder encoder(engine, output, plan, agree_on_schema(comm, output, survey, plan.names));
  scan(encoder, encoder);
  if (encoder.has_rows() || (is_empty && comm.is_root())) encoder.end_group();
  const auto placements = ask_root(comm, encoder.groups, [&](const auto& all) {
    return place_groups(all, has_parts ? comm.ranks() : 1);
  });

  output.end_parts_with(".parquet");
  OrderedWriter writer(engine, output, "", nullptr);
  Spool::Reader reader(encoder.bytes, Spool::Reader::drain);
  for (std::size_t i = 0; i < placements.size(); ++i) {
    writer.start_segment(placements[i].number);
    writer.choose_part(placements[i].part);
    if (placements[i].starts_file) writer.text().append(parquet_magic);
    for (std::uint64_t left = encoder.groups[i].bytes; left > 0; writer.appended()) {
      const std::string_view some = reader.take_some(left);
      writer.text().append(some);
      left -= some.size();
    }
    writer.text().append(placements[i].footer);
  }
  writer.finish();
  output.end_parts_with("");
  if (output.kind() == Output::Kind::file) output.set_written({.is_final = true});
}

}  // namespace rankfold::detail
