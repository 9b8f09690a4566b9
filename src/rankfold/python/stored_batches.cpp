#include "rankfold/python/stored_batches.h"

#include <fcntl.h>

#include "rankfold/checkpoint/checkpointed_variable.h"
#include "rankfold/checkpoint/stage_run.h"
#include "rankfold/columns/arrow/array_columns.h"
#include "rankfold/table/plan/relation.h"

namespace rankfold::detail {
namespace {

FrontEndStep table_of(const BatchesNode& stored, const Schema& schema, std::uint64_t bytes) {
  const auto bind = [=](Catalog& catalog, OpenTable) {
    BatchesNode node = stored;
    std::vector<Expr> columns;
    for (const ColumnSpec& spec : schema)
      node.columns.emplace_back(columns.emplace_back(catalog.add(spec, {})).column, spec);
    Relation rows(catalog, {std::move(node)}, std::move(columns));
    rows.bytes_of_input = bytes;
    rows.has_unknown_columns = schema.empty();
    return rows;
  };
  return {bind, nullptr};
}

}  // namespace

// NumPy and pandas give an empty column any type, so those count only if there are no others.
BatchSummary BatchSummary::merged(const BatchSummary& a, const BatchSummary& b) {
  if ((a.rows == 0) != (b.rows == 0)) return a.rows == 0 ? b : a;
  return {common_spec(a.record, b.record), a.rows + b.rows, a.bytes + b.bytes};
}

FrontEndStep store_batches(Engine& engine, const Schema& usual_columns,
                           FunctionRef<std::shared_ptr<Pairs>(AddMessage)> run,
                           Schema* found_columns) {
  BatchSummary own;
  const CheckpointedVariable saved(engine, own, BatchSummary::merged);
  const std::shared_ptr<Pairs> messages = run([&](std::string_view message, LocalPairs& out) {
    const ArrowNode record = parse_message(message);
    own = BatchSummary::merged(own, {spec_of_array(record), record.length, message.size()});
    if (record.length > 0) out.add_raw("", message);
  });
  const auto all = decode_value<BatchSummary>(saved.total());
  const Schema& schema = all.record.type.members.empty() ? usual_columns : all.record.type.members;
  if (found_columns != nullptr) *found_columns = schema;
  return table_of({"stored batches", messages, all.rows}, schema, all.bytes);
}

FrontEndStep load_batches(Engine& engine, const std::string& path,
                          const std::vector<std::uint64_t>& offsets) {
  return store_batches(engine, {}, [&](AddMessage add) {
    return run_stage(engine, {.name = "batches"}, [&](StageRun&) {
      auto out = std::make_unique<LocalPairs>(engine);
      out->start_own_segment();
      const File file = File::open(path, O_RDONLY);
      const auto first_of = [&](int rank) {
        return offsets.size() * static_cast<std::size_t>(rank) / engine.comm.ranks();
      };
      std::string message;
      for (std::size_t i = first_of(engine.comm.rank()); i < first_of(engine.comm.rank() + 1);
           ++i) {
        FrameHeader header{};
        file.read_at(offsets[i], reinterpret_cast<char*>(&header), sizeof header);
        message.resize(header.size);
        file.read_at(offsets[i] + sizeof header, message.data(), message.size());
        add(message, *out);
        engine.comm.poll();
      }
      return StageResult{std::move(out)};
    });
  });
}

FrontEndStep lines_of(Input& input) {
  const auto bind = [&input](Catalog& catalog, OpenTable) {
    const Expr line = catalog.add({.name = "line", .is_nullable = false}, {});
    catalog.skips_bad = input.options().skip_bad;
    Relation rows(catalog, {LinesNode{&input, line.column}}, {line});
    rows.bytes_of_input = input.facts().bytes;
    return rows;
  };
  return {bind, nullptr};
}

FrontEndStep not_computed(std::string what) { return table_of({std::move(what)}, {}, 0); }

}  // namespace rankfold::detail
