
#include "rankfold/dataset/public/top_filter.h"
#include "rankfold/table/derived.h"
#include "rankfold/table/order.h"
#include "rankfold/table/stages.h"
#include "rankfold/table/steps.h"

namespace rankfold::detail {
namespace {

class Sorted final : public SomeRowsOf {
 public:
  Sorted(Engine& engine, std::vector<Field> fields, std::unique_ptr<OpenTable> from,
         std::vector<char> descends, std::uint64_t top)
      : SomeRowsOf(engine, std::move(fields), std::move(from)),
        descends_(std::move(descends)),
        top_(top) {}

 private:
  // Sorting is stable on each rank, so a key ends in its segment. Checkpoints renumber those.
  LinePass lines(const Form& form) override {
    const bool may_be_saved = engine_.journal != nullptr;
    TopFilter contenders(engine_, top_);
    Bytes key;
    const auto add = [&](const Row& row, RowSpeller& speller, LocalPairs& out, Placed& placed) {
      key.clear();
      for (std::size_t i = 0; i < descends_.size(); ++i)
        append_sort_key(key, row, i, descends_[i] != 0);
      const std::size_t size = key.size();
      may_be_saved ? append_big_endian(key, placed.segment, sizeof placed.segment)
                   : append_key<std::uint32_t>(key, placed.segment);
      const std::string_view line = speller.spell(0, row);
      if (contenders.admits_encoded(key.view().substr(0, size))) out.add_raw(key.view(), line);
    };
    return lines_in_order(
        collect_rows(
            engine_, from_->pass({{form}}), add, [](LocalPairs&) {}, Loading::renumbered),
        top_);
  }

  std::vector<char> descends_;
  std::uint64_t top_;
};

}  // namespace

SharedPlan plan_sort(Engine& engine, const SharedPlan& from, const Table::Fields& by,
                     std::uint64_t top) {
  std::vector<Field> keys = fields_named(by, Field::Use::number, "--by");
  std::vector<char> descends;
  for (Field& key : keys) {
    const std::string name = ascii_lower(key.name);
    descends.push_back(name.ends_with(":desc") ? 1 : 0);
    if (name.ends_with(":desc") || name.ends_with(":asc")) key.name.resize(name.rfind(':'));
  }
  return make_plan([=, &engine](std::vector<Field> fields) {
    return std::make_unique<Sorted>(engine, std::move(fields), open_table(*from, keys), descends,
                                    top);
  });
}

}  // namespace rankfold::detail
