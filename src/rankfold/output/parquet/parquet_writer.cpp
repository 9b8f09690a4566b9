// Places all ranks' row groups in one file or in parts, and has rank 0 write the footers.

#include "rankfold/output/parquet/parquet_writer.h"

#include "rankfold/comm/via_root.h"
#include "rankfold/output/parquet/footer.h"

namespace rankfold::detail {
namespace {

struct Placement {
  std::uint32_t number = 0;  // among all groups
  PartName part = {};
  bool starts_file = false;
  std::string footer;  // if it ends one

  template <class Archive>
  void serialize(Archive& archive, unsigned /*version*/) {
    archive& number& part& starts_file& footer;
  }
};

// Unless they have been chosen, at most `most_parts`, of about equal sizes.
std::vector<std::vector<Placement>> place_groups(
    const std::vector<std::vector<EncodedGroup>>& by_rank, std::size_t most_parts,
    const FileSchema& schema) {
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
    const auto share =
        static_cast<std::uint64_t>(Uint128{done + group->bytes / 2} * most_parts / (total + 1));
    placement->part = group->part.value_or(PartName{"", share});
    done += group->bytes;
  }
  std::vector<const EncodedGroup*> in_file;
  for (std::size_t i = 0; i < all.size(); ++i) {
    Placement& placement = *all[i].second;
    placement.starts_file = in_file.empty();
    in_file.push_back(all[i].first);
    if (i + 1 < all.size() && all[i + 1].second->part == placement.part) continue;
    placement.footer = footer_for(in_file, schema);
    in_file.clear();
  }
  return placements;
}

class ParquetWriter final : public BatchWriter {
 public:
  ParquetWriter(Engine& engine, Output& output, const Schema& schema)
      : engine_(engine), output_(output), encoder_(engine, schema, output) {}

  // No group spans a gap between this rank's segments.
  void start_segment(std::uint32_t number) override {
    if (number != encoder_.next.segment + 1 && encoder_.has_rows()) encoder_.end_group();
    encoder_.next.segment = number;
  }

  void choose_part(PartName part) override {
    if (encoder_.next.part != part && encoder_.has_rows()) encoder_.end_group();
    encoder_.next.part = std::move(part);
  }

  void add(std::span<const ColumnPtr> columns, std::size_t rows) override {
    encoder_.add(columns, rows);
  }
  void end_rows() override {
    if (encoder_.has_rows()) encoder_.end_group();
  }
  bool take_back() override { return true; }

  void finish() override {
    Comm& comm = engine_.comm;
    end_rows();
    if (!comm.any(!encoder_.groups.empty()) && comm.is_root()) encoder_.end_group();
    const bool has_parts = output_.kind() == Output::Kind::directory;
    const auto placements = ask_root(comm, encoder_.groups, [&](const auto& all) {
      return place_groups(all, has_parts ? comm.ranks() : 1, encoder_.file_schema());
    });

    OrderedWriter writer(engine_, output_, "", nullptr, {.extension = ".parquet"});
    Spool::Reader reader(encoder_.bytes, Spool::Reader::drain);
    for (std::size_t i = 0; i < placements.size(); ++i) {
      const Placement& placement = placements[i];
      const std::string_view magic = placement.starts_file ? parquet_magic : "";
      writer.start_segment(placement.number);
      if (has_parts) writer.choose_part(placement.part);
      writer.expect(magic.size() + encoder_.groups[i].bytes + placement.footer.size());
      writer.text().append(magic);
      for (std::uint64_t left = encoder_.groups[i].bytes; left > 0; writer.appended()) {
        const std::string_view some = reader.take_some(left);
        writer.text().append(some);
        left -= some.size();
      }
      writer.text().append(placement.footer);
    }
    writer.finish();
    if (output_.kind() == Output::Kind::file) output_.set_written({.is_final = true});
  }

 private:
  Engine& engine_;
  Output& output_;
  GroupEncoder encoder_;
};

}  // namespace

std::unique_ptr<BatchWriter> parquet_writer(Engine& engine, Output& output, const Schema& schema) {
  if (output.written() && output.kind() != Output::Kind::directory)
    throw Error("Parquet cannot follow what " + output.name() + " holds");
  return std::make_unique<ParquetWriter>(engine, output, schema);
}

}  // namespace rankfold::detail
