// The columns in which the steps of clean() note what they find, and the words for that.

#include "rankfold/table/corpus/verdicts.h"

#include <fmt/format.h>

#include "rankfold/base/public/sizes.h"
#include "rankfold/formats/json/document_texts.h"
#include "rankfold/text/quality/rules.h"

namespace rankfold::detail {
namespace {

template <class ValueOf>
std::shared_ptr<Column> integer_column(std::size_t rows, ValueOf value_of) {
  auto column = std::make_shared<Column>(Physical::int64, rows);
  for (std::size_t row = 0; row < rows; ++row)
    column->values<std::int64_t>()[row] = static_cast<std::int64_t>(value_of(row));
  return column;
}

// `second`, but for the rows in which `first` has a text.
ColumnPtr first_not_null(const ColumnPtr& first, const ColumnPtr& second) {
  TextBuilder texts(first->size());
  for (std::size_t row = 0; row < first->size(); ++row) {
    const Column& chosen = first->is_null(row) ? *second : *first;
    chosen.is_null(row) ? texts.add_null() : texts.add_view(chosen.texts()[row]);
  }
  return texts.finish(std::make_shared<std::array<ColumnPtr, 2>>(std::array{first, second}));
}

}  // namespace

const std::vector<std::string_view>& names_of_reasons() {
  static const std::vector<std::string_view> names = [] {
    std::vector<std::string_view> all{"",        "where",     "repeated_lines",
                                      "against", "duplicate", "empty"};
    std::ranges::copy(QualityRules::all_names(), std::back_inserter(all));
    return all;
  }();
  return names;
}

std::int64_t integer_at(const Batch& batch, ColumnId column, std::size_t row) {
  return static_cast<std::int64_t>(batch.columns[column]->decimal_at(row).digits);
}

ColumnPtr current_texts(const Batch& batch, const CorpusNode& node, const Schema& columns) {
  const ColumnPtr& cells = batch.columns[node.text];
  if (!node.verdicts || node.kind == CorpusNode::Kind::rules)
    return document_texts(cells, columns[node.text]);
  const ColumnPtr& new_texts = batch.columns[node.verdicts->new_text];
  std::vector<std::uint32_t> unchanged = all_rows(batch.rows);
  for (std::uint32_t& row : unchanged) row = new_texts->is_null(row) ? row : no_row;
  return first_not_null(new_texts,
                        document_texts(take_or_null(cells, unchanged), columns[node.text]));
}

VerdictEditor::VerdictEditor(const Batch& batch, const CorpusNode& node, const Column& texts)
    : batch_(batch), node_(node), ids_(node.verdicts.value()), new_texts_(batch.rows) {
  const auto size_of = [&](std::size_t row) { return texts.texts()[row].size(); };
  reasons_ = integer_column(batch.rows, [](std::size_t) { return not_removed; });
  batch_.columns[ids_.bytes_read] = integer_column(batch.rows, size_of);
  batch_.columns[ids_.bytes_after_rules] = bytes_kept_ = integer_column(batch.rows, size_of);
  batch_.columns[ids_.new_text] = nulls(Physical::bytes, batch.rows);
}

VerdictEditor::VerdictEditor(const Batch& batch, const CorpusNode& node)
    : batch_(batch), node_(node), ids_(node.verdicts.value()), new_texts_(batch.rows) {
  const auto copy_of = [&](ColumnId id) {
    return integer_column(batch.rows, [&](std::size_t row) { return integer_at(batch, id, row); });
  };
  reasons_ = copy_of(ids_.reason);
  bytes_kept_ = copy_of(ids_.bytes_kept);
}

void VerdictEditor::remove(std::size_t row, std::size_t reason) {
  reasons_->values<std::int64_t>()[row] = static_cast<std::int64_t>(reason);
}

void VerdictEditor::rewrite(std::size_t row, std::string_view text) {
  for (std::size_t next = rewritten_.empty() ? 0 : rewritten_.back() + 1; next < row; ++next)
    new_texts_.add_null();
  new_texts_.add_copy(text);
  rewritten_.push_back(static_cast<std::uint32_t>(row));
  bytes_kept_->values<std::int64_t>()[row] = std::ssize(text);
}

Batch VerdictEditor::finish() {
  batch_.columns[ids_.reason] = reasons_;
  batch_.columns[ids_.bytes_kept] = bytes_kept_;
  if (rewritten_.empty()) return std::move(batch_);
  for (std::size_t next = rewritten_.back() + 1; next < batch_.rows; ++next) new_texts_.add_null();
  batch_.columns[ids_.new_text] =
      first_not_null(new_texts_.finish(), batch_.columns[ids_.new_text]);
  const auto old_cells = std::const_pointer_cast<Column>(
      take(without_dictionary(batch_.columns[node_.text]), all_rows(batch_.rows)));
  for (const std::uint32_t row : rewritten_) {
    std::string_view& cell = old_cells->values<std::string_view>()[row];
    cell = cell.substr(0, 1);
  }
  batch_.columns[node_.text] = old_cells;
  return std::move(batch_);
}

std::string KeptDocuments::add_to(Report& report) const {
  report.counter("documents") = documents;
  report.counter("documents_kept") = documents_kept;
  report.counter("text_bytes") = bytes;
  report.counter("text_bytes_kept") = bytes_kept;
  return fmt::format("kept {} of {}, with {} of {} of text", show_count(documents_kept),
                     show_count(documents, "document"), show_size(bytes_kept), show_size(bytes));
}

std::string explain_too_few_kept(std::uint64_t kept, std::uint64_t judged, std::string_view among,
                                 std::span<const std::uint64_t> by_reason) {
  const auto of_rules = by_reason.subspan(first_rule);
  const auto most = std::ranges::max_element(of_rules);
  return fmt::format(
      "the rules keep {} of {}{}, and {} alone drops {}. They are for English prose; choose others "
      "with --rules, such as --rules repetition or --rules none, or go on with --set min_kept=0",
      show_count(kept), show_count(judged, "document"), among,
      names_of_reasons()[first_rule + static_cast<std::size_t>(most - of_rules.begin())],
      show_count(*most));
}

}  // namespace rankfold::detail
