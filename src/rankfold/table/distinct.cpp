
#include "rankfold/engine/sample_sort.h"
#include "rankfold/table/derived.h"
#include "rankfold/table/seen_keys.h"
#include "rankfold/table/stages.h"
#include "rankfold/table/steps.h"

namespace rankfold::detail {
namespace {

// One sort brings each key's rows together, first row first, and another puts those back in order.
class Distinct final : public SomeRowsOf {
 public:
  Distinct(Engine& engine, std::vector<Field> fields, std::unique_ptr<OpenTable> from,
           std::size_t keys)
      : SomeRowsOf(engine, std::move(fields), std::move(from)), keys_(keys) {}

 private:
  LinePass lines(const Form& form) override {
    std::shared_ptr<Pairs> keyed = with_keys(form);
    return lines_in_order(
        run_stage(engine_, {.name = "distinct", .has_text_keys = true}, [&](StageRun&) {
          const std::shared_ptr<Pairs> used_up = std::move(keyed);
          return Made{first_of_each(used_up->own(Order::any))};
        }));
  }

  std::shared_ptr<Pairs> with_keys(const Form& form) {
    std::vector<Projection> projections{{form}};
    if (keys_ == 0) projections.push_back({{.text = Form::Text::key}});
    const RowPass rows = from_->pass(projections);
    SeenKeys seen(engine_);
    Bytes buffer;
    Bytes key;
    return collect_rows(
        engine_, rows, [&](const Row& row, RowSpeller& speller, LocalPairs& out, Placed& placed) {
          const std::string_view text =
              keys_ == 0 ? speller.spell(1, row) : key_of_fields(row, keys_, buffer);
          const std::string_view line = speller.spell(0, row);
          if (!seen.may_be_new(text)) return;
          // The hash tells most keys apart at once, however alike they start.
          key.clear();
          key.append_fixed(hash_bytes(text));
          key.append_varint(text.size());
          key.append(text);
          append_place(key, placed);
          out.add_raw(key.view(), line);
        });
  }

  std::unique_ptr<LocalPairs> first_of_each(LocalPairs& keyed) const {
    const Phase phase(engine_.report, "reduce");
    const auto sorter = sample_sort(
        keyed, [](std::string_view key) { return Together{key.size() - row_place_bytes}; });
    auto firsts = std::make_unique<LocalPairs>(engine_);
    firsts->start_own_segment();
    std::string last;
    for (EncodedPair record; sorter->next(record);) {
      const std::string_view key = record.key.substr(0, record.key.size() - row_place_bytes);
      if (key != last) firsts->add_raw(record.key.substr(key.size()), record.value);
      last = key;
    }
    return firsts;
  }

  std::size_t keys_;  // 0 for the whole row
};

}  // namespace

SharedPlan plan_distinct(Engine& engine, const SharedPlan& from, const Table::Fields& by) {
  return make_plan([=, &engine](std::vector<Field> fields) {
    return std::make_unique<Distinct>(engine, std::move(fields),
                                      open_table(*from, fields_named(by, Field::Use::text, "--by")),
                                      by.size());
  });
}

}  // namespace rankfold::detail
