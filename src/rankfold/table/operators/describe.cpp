// The operator of `describe`. Each rank summarizes each column, with HyperLogLog for the distinct
// values, and a sort by column merges the summaries.

#include <fmt/format.h>

#include "rankfold/base/public/hash.h"
#include "rankfold/base/public/sizes.h"
#include "rankfold/columns/text/value_text.h"
#include "rankfold/engine/sort/sample_sort.h"
#include "rankfold/table/operators/aggregate/hyper_log_log.h"
#include "rankfold/table/operators/aggregate/totals.h"
#include "rankfold/table/operators/stored_rows.h"
#include "rankfold/text/unicode.h"

namespace rankfold::detail {
namespace {

// A long text is cut, at the start of a character.
std::string_view start_of_text(std::string_view text) {
  constexpr std::size_t most = 200;
  std::size_t size = std::min(text.size(), most);
  while (size < text.size() && size > 0 && (text[size] & 0xc0) == 0x80) --size;
  return text.substr(0, size);
}

class ColumnSummary {
 public:
  explicit ColumnSummary(std::size_t columns)
      : different_(columns <= 256 ? 14 : (columns <= 1024 ? 12 : 10)) {}

  // `on_first` gets the first cell that is not null.
  void add(const Column& cells, const ColumnSpec& spec,
           FunctionRef<void(std::string_view)> on_first) {
    for (std::size_t row = 0; row < cells.size(); ++row) {
      if (cells.is_null(row)) {
        ++nulls_;
        continue;
      }
      if (cells_++ == 0) {
        Bytes text;
        cells.physical == Physical::bytes ? text.append(cells.texts()[row])
                                          : append_value_text(text, cells, row, spec);
        on_first(start_of_text(text.view()));
      }
      if (cells.physical == Physical::bytes) {
        different_.add(hash_bytes(cells.texts()[row]));
        continue;
      }
      const Decimal value = cells.decimal_at(row).trimmed();
      different_.add(
          hash_bytes(bytes_of(std::array<Int128, 2>{value.digits, value.scale}.data(), 2)));
    }
  }

  void add_values(const Column& values) {
    for (std::size_t row = 0; row < values.size(); ++row) {
      if (values.is_null(row)) continue;
      ++values_;
      sum_.add(values.decimal_at(row));
      extremes_.add(values.decimal_at(row));
    }
  }

  void add_texts(const Column& texts) {
    for (std::size_t row = 0; row < texts.size(); ++row) {
      if (!texts.is_null(row)) add_text(start_of_text(texts.texts()[row]));
    }
  }

  void encode(Bytes& out) const {
    for (const std::uint64_t count : {nulls_, cells_, values_, std::uint64_t{texts_.has_value()}})
      out.append_varint(count);
    append_value<std::string>(out, different_.registers());
    sum_.encode(out);
    if (values_ > 0) append_encoded(out, {extremes_.least, extremes_.scale_of_least});
    if (values_ > 0) append_encoded(out, {extremes_.greatest, extremes_.scale_of_greatest});
    for (const std::string& text : texts_.value_or(std::array<std::string, 2>{}))
      append_value<std::string>(out, text);
  }

  void add_encoded(const char* at) {
    const auto take_text = [&at] {
      const std::string_view text = ValueReader(at).text();
      at = text.data() + text.size();
      return text;
    };
    std::array<std::uint64_t, 4> counts{};
    for (std::uint64_t& count : counts) count = get_varint(at);
    const auto [nulls, cells, values, has_texts] = counts;
    different_.merge(take_text());
    sum_.add_encoded(at);
    for (int side = 0; values > 0 && side < 2; ++side) extremes_.add(take_encoded_number(at).exact);
    for (int side = 0; has_texts != 0 && side < 2; ++side) add_text(take_text());
    nulls_ += nulls;
    cells_ += cells;
    values_ += values;
  }

  void add_example(std::string_view text) {
    if (!example_) example_ = text;
  }
  std::uint64_t rows() const { return nulls_ + cells_; }

  // As the columns of `describe` hold them.
  std::vector<ColumnPtr> row(const ColumnSpec& spec) const {
    const ColumnSpec of_values{
        .type = spec.type,
        .style = spec.type.family() == Family::number ? Style::shortest : spec.style};
    const auto extreme = [&](std::size_t side, const Decimal& value) {
      if (values_ > 0) return to_text(column_of(value), of_values);
      return texts_ ? column_of(texts_->at(side)) : nulls(Physical::bytes, 1);
    };
    const bool has_mean = values_ > 0 && spec.type.family() == Family::number;
    return {column_of(spec.name),
            column_of(spec.type.name() + (spec.is_written_as_text ? " as text" : "")),
            column_of(Decimal{nulls_}),
            extreme(0, {extremes_.least, extremes_.scale_of_least}),
            extreme(1, {extremes_.greatest, extremes_.scale_of_greatest}),
            has_mean ? column_of(Decimal::of(sum_.divided_by(values_))) : nulls(Physical::int64, 1),
            column_of(Decimal{std::min(different_.estimate(), cells_)}),
            example_ ? column_of(*example_) : nulls(Physical::bytes, 1)};
  }

 private:
  void add_text(std::string_view text) {
    std::array<std::string, 2>& both =
        texts_ ? *texts_ : texts_.emplace(std::array{std::string(text), std::string(text)});
    if (text < both[0]) both[0] = text;
    if (text > both[1]) both[1] = text;
  }

  std::uint64_t nulls_ = 0;
  std::uint64_t cells_ = 0;
  std::uint64_t values_ = 0;
  std::optional<std::string> example_;
  HyperLogLog different_;
  DecimalSum sum_;
  Extremes extremes_{};
  std::optional<std::array<std::string, 2>> texts_;  // the least and the greatest
};

// A record's first byte. An example is stored where it was read, so the sort brings the input's
// first before the others.
constexpr char example_record = 'e';
constexpr char summary_record = 's';

class DescribeOperator final : public Operator {
 public:
  DescribeOperator(PlanContext& context, const PlanNode& node, const DescribeNode& describe)
      : context_(context), node_(describe) {
    OperatorPtr input = open(context, node.inputs[0]);
    const std::size_t count = describe.columns.size();
    std::vector<ColumnSummary> summaries;
    for (std::size_t i = 0; i < count; ++i) summaries.emplace_back(count);
    Bytes key;
    const auto key_for = [&key](std::size_t column, const LocalPairs& out) {
      encode_key<std::uint64_t>(key, column);
      append_big_endian(key, out.segment(), sizeof(std::uint32_t));
      return key.view();
    };
    const auto add = [&](const Batch& batch, LocalPairs& out) {
      for (std::size_t i = 0; i < count; ++i) {
        const auto& [cells, values, typed] = describe.columns[i];
        const ColumnPtr flat = without_dictionary(batch.columns[cells]);
        summaries[i].add(*flat, context.plan.columns[cells], [&](std::string_view example) {
          out.add_raw(key_for(i, out), example_record + std::string(example));
        });
        values ? summaries[i].add_values(*to_exact(without_dictionary(batch.columns[*values])))
               : summaries[i].add_texts(*flat);
      }
    };
    const auto flush = [&](LocalPairs& out) {
      Bytes value;
      for (std::size_t i = 0; i < count; ++i) {
        if (summaries[i].rows() == 0) continue;
        value.clear();
        value.push_back(summary_record);
        std::exchange(summaries[i], ColumnSummary(count)).encode(value);
        out.add_raw(key_for(i, out), value.view());
      }
    };
    records_ = collect(context, std::move(input),
                       {.add = add, .flush = flush, .loading = Loading::renumbered});
  }

  void run(Observer& observer, VisitBatch visit) override {
    Engine& engine = context_.engine;
    const Phase phase(engine.report, "reduce");
    const std::shared_ptr<Pairs> records = std::move(records_);
    const bool has_rows = engine.comm.any(records->own(Order::any).count() > 0);
    const auto sorter = sample_sort(records->own(Order::any), [](std::string_view key) {
      return Together{column_in(key).size()};
    });
    observer.start_segment(static_cast<std::uint32_t>(engine.comm.rank()));
    EncodedPair record;
    for (bool more = sorter->next(record); more;) {
      const std::string key(column_in(record.key));
      ColumnSummary summary(node_.columns.size());
      for (; more && column_in(record.key) == key; more = sorter->next(record))
        record.value[0] == example_record ? summary.add_example(record.value.substr(1))
                                          : summary.add_encoded(record.value.data() + 1);
      std::uint64_t column = 0;
      decode_key(key, column);
      give(column, summary, visit);
    }
    if (has_rows || !engine.comm.is_root()) return;
    for (std::size_t column = 0; column < node_.columns.size(); ++column)
      give(column, ColumnSummary(node_.columns.size()), visit);
  }

  std::size_t memory_held() const override { return context_.engine.pool.share(shares::sorter); }

 private:
  static std::string_view column_in(std::string_view key) {
    return key.substr(0, key.size() - sizeof(std::uint32_t));
  }

  void give(std::size_t column, const ColumnSummary& summary, VisitBatch visit) const {
    if (column == 0)
      context_.engine.report.note(
          fmt::format("{}, read as {}", show_count(summary.rows(), "row"), node_.how_read));
    Batch batch{1, std::vector<ColumnPtr>(context_.plan.columns.size())};
    for (std::size_t i = 0;
         ColumnPtr & cell : summary.row(context_.plan.columns[node_.columns[column].typed]))
      batch.columns[node_.outputs[i++]] = std::move(cell);
    visit(batch);
  }

  PlanContext& context_;
  const DescribeNode& node_;
  std::shared_ptr<Pairs> records_;
};

}  // namespace

OperatorPtr open_step(PlanContext& context, const PlanNode& node, const DescribeNode& describe) {
  return std::make_unique<DescribeOperator>(context, node, describe);
}

}  // namespace rankfold::detail
