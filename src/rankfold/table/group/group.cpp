
#include "rankfold/dataset/public/accumulator.h"
#include "rankfold/engine/sample_sort.h"
#include "rankfold/table/derived.h"
#include "rankfold/table/group/group_finisher.h"
#include "rankfold/table/group/group_table.h"
#include "rankfold/table/periods.h"
#include "rankfold/table/steps.h"

namespace rankfold::detail {
namespace {

using TypeSets = std::vector<std::uint32_t>;  // for each field, a bit for each type among its cells

CellType common_type(std::uint32_t seen) {
  const auto bit = [](CellType type) { return 1U << static_cast<unsigned>(type); };
  seen &= ~bit(CellType::missing);
  if (std::has_single_bit(seen)) return static_cast<CellType>(std::countr_zero(seen));
  const std::uint32_t numbers =
      bit(CellType::integer) | bit(CellType::decimal) | bit(CellType::real) | bit(CellType::single);
  return seen != 0 && (seen & ~numbers) == 0 ? CellType::real : CellType::text;
}

// Each rank adds up what it reads, and one sort brings the parts of each group together, in order.
class Groups final : public DerivedTable {
 public:
  Groups(Engine& engine, std::vector<Field> fields, const TablePlan& from, GroupSpec spec)
      : DerivedTable(engine, std::move(fields)),
        spec_(std::move(spec)),
        from_(open_table(from, spec_.fields)) {}

  Origin origin() override {
    const Origin read = from_->origin();
    return {.has_names = read.has_names,
            .has_decimal_commas = read.has_decimal_commas,
            .keeps_lines = false};
  }

  std::vector<std::string> names() override {
    std::vector<std::string> all;
    for (std::size_t i = 0; i < spec_.keys; ++i)
      all.push_back(from_->name_of(spec_.fields[i].name));
    for (const auto& [kind, field] : spec_.aggregates)
      all.push_back(detail::name_of(kind) + (field.empty() ? "" : "_" + from_->name_of(field)));
    return made_different(std::move(all));
  }

  std::uint64_t bytes_of_input() const override { return from_->bytes_of_input(); }

 private:
  LinePass lines(const Form& form) override {
    const auto held = std::make_shared<std::shared_ptr<Pairs>>(add_up());  // until they are used up
    return {[this, held, form, all_names = names()](Listener& listener, VisitLine visit) {
      const Phase phase(engine_.report, "reduce");
      const std::shared_ptr<Pairs> records = std::move(*held);
      const auto sorter = sample_sort(records->own(Order::any), [](std::string_view key) {
        return Together{length_of_group_key(key)};
      });
      const bool is_empty = !engine_.comm.any(sorter->added() > 0);
      const auto local = engine_.comm.agreement().forbid_collectives();
      listener.start_segment(static_cast<std::uint32_t>(engine_.comm.rank()));
      GroupFinisher finisher(engine_, spec_, types_, form, all_names);
      if (is_empty && spec_.keys == 0 && engine_.comm.is_root()) finisher.open_empty();
      for (EncodedPair record; sorter->next(record);) finisher.add(record, visit);
      finisher.finish(visit);
    }};
  }

  std::shared_ptr<Pairs> add_up() {
    const Origin read = from_->origin();
    const bool may_have_types = !read.keeps_lines || read.kind == PieceOfTable::Kind::json ||
                                read.kind == PieceOfTable::Kind::parquet ||
                                std::ranges::any_of(spec_.fields, has_period);
    const RowPass rows = from_->pass({});
    Accumulator seen(engine_, TypeSets(spec_.fields.size()), [](TypeSets a, const TypeSets& b) {
      for (std::size_t i = 0; i < a.size(); ++i) a[i] |= b[i];
      return a;
    });
    GroupTable table(engine_, spec_, read.has_decimal_commas);
    const auto add = [&](const Row& row, RowSpeller& /*speller*/, LocalPairs& out,
                         Placed& /*placed*/) __attribute__((flatten)) {
      table.add(row, out);
      for (std::size_t i = 0; may_have_types && i < seen->size(); ++i)
        (*seen)[i] |= 1U << static_cast<unsigned>(row.cell(i).first);
    };
    auto records = collect_rows(engine_, rows, add, [&](LocalPairs& out) { table.flush(out); });
    std::ranges::transform(seen.total(), std::back_inserter(types_), common_type);
    return records;
  }

  GroupSpec spec_;
  std::unique_ptr<OpenTable> from_;
  std::vector<CellType> types_;
};

}  // namespace

SharedPlan plan_group(Engine& engine, const SharedPlan& from, const Table::Fields& by,
                      const std::vector<Aggregate>& aggregates) {
  return make_plan([&engine, from, spec = GroupSpec(by, aggregates)](std::vector<Field> fields) {
    return std::make_unique<Groups>(engine, std::move(fields), *from, spec);
  });
}

}  // namespace rankfold::detail
