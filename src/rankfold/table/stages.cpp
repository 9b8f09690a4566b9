#include "rankfold/table/stages.h"

#include "rankfold/engine/sample_sort.h"

namespace rankfold::detail {

std::shared_ptr<Pairs> collect_rows(Engine& engine, const RowPass& pass, AddRow add,
                                    const std::function<void(LocalPairs&)>& flush,
                                    Loading loading) {
  return run_stage(
      engine, {.name = "rows", .has_text_keys = true, .loading = loading}, [&](StageRun& stage) {
        const Phase phase(engine.report, "map");
        auto out = std::make_unique<LocalPairs>(engine);
        stage.appends_to(*out, *out, [&] { flush(*out); });
        Placed placed(*out);
        pass.run(placed,
                 [&](const Row& row, RowSpeller& speller) { add(row, speller, *out, placed); });
        flush(*out);
        pass.conclude();
        return Made{std::move(out)};
      });
}

std::shared_ptr<Pairs> collect_lines(Engine& engine, const LinePass& pass) {
  return run_stage(engine, {.name = "lines", .has_text_keys = true}, [&](StageRun& stage) {
    const Phase phase(engine.report, "map");
    auto out = std::make_unique<LocalPairs>(engine);
    stage.appends_to(*out, *out, [] {});
    pass.run(*out, [&](std::string_view line) { out->add_raw("", line); });
    pass.conclude();
    return Made{std::move(out)};
  });
}

LinePass lines_of(RowPass pass) {
  const auto run = [rows = std::move(pass.run)](Listener& listener, VisitLine visit) {
    rows(listener, [&](const Row& row, RowSpeller& speller) { visit(speller.spell(0, row)); });
  };
  return {run, std::move(pass.conclude), pass.can_repeat};
}

LinePass lines_of(std::shared_ptr<Pairs> pairs) {
  const auto run = [pairs = std::move(pairs)](Listener& listener, VisitLine visit) {
    pairs->own(Order::any).scan(Spool::Reader::keep, listener, [&](const EncodedPair& pair) {
      visit(pair.value);
    });
  };
  return {.run = run, .can_repeat = true};
}

LinePass lines_in_order(std::shared_ptr<Pairs> pairs, std::uint64_t limit) {
  // It lets go of them, so that no checkpoint saves what has been used up.
  return {[held = std::make_shared<std::shared_ptr<Pairs>>(std::move(pairs)), limit](
              Listener& listener, VisitLine visit) {
    const std::shared_ptr<Pairs> own = std::move(*held);
    visit_in_order(own->own(Order::any), limit, listener,
                   [&](const EncodedPair& pair) { visit(pair.value); });
  }};
}

void visit_in_order(LocalPairs& records, std::uint64_t limit, Listener& listener,
                    FunctionRef<void(const EncodedPair&)> visit) {
  Engine& engine = records.engine();
  const Phase phase(engine.report, "sort");
  const auto sorter = sample_sort(records, nothing_together);
  std::uint64_t position = engine.comm.sum_before(sorter->added());
  const auto local = engine.comm.agreement().forbid_collectives();
  listener.start_segment(static_cast<std::uint32_t>(engine.comm.rank()));
  for (EncodedPair record; position < limit && sorter->next(record); ++position) visit(record);
}

}  // namespace rankfold::detail
