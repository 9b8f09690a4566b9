#pragma once

// What the steps of clean() have found out about a batch's documents.

#include "rankfold/report/report.h"
#include "rankfold/table/plan/corpus_node.h"

namespace rankfold::detail {

// Why a document is dropped. The quality rules follow `first_rule`, in their order.
enum RemovalReason : std::uint8_t {
  not_removed,
  removed_by_where,
  removed_by_repeated_lines,
  removed_by_overlap,
  removed_as_duplicate,
  first_rule,
};
const std::vector<std::string_view>& names_of_reasons();

// The documents' texts as they are now. A document without one has null.
ColumnPtr current_texts(const Batch& batch, const CorpusNode& node, const Schema& columns);

// Gives a copy of a batch other verdicts.
class VerdictEditor {
 public:
  // For the rules, which start the columns with these texts.
  VerdictEditor(const Batch& batch, const CorpusNode& node, const Column& texts);
  VerdictEditor(const Batch& batch, const CorpusNode& node);

  void remove(std::size_t row, std::size_t reason);
  void rewrite(std::size_t row, std::string_view text);  // in order of the rows
  Batch finish();

 private:
  Batch batch_;
  const CorpusNode& node_;
  const VerdictColumns& ids_;
  std::shared_ptr<Column> reasons_;
  std::shared_ptr<Column> bytes_kept_;
  TextBuilder new_texts_;
  std::vector<std::uint32_t> rewritten_;
};

// Of a batch that has been stored, numbers may come back as decimals.
std::int64_t integer_at(const Batch& batch, ColumnId column, std::size_t row);

struct KeptDocuments {
  std::uint64_t documents;
  std::uint64_t documents_kept;
  std::uint64_t bytes;  // of text
  std::uint64_t bytes_kept;

  std::string add_to(Report& report) const;  // on rank 0; returns the words for the summary
};

// For a sample or for all documents: the message where the rules drop nearly all.
std::string explain_too_few_kept(std::uint64_t kept, std::uint64_t judged, std::string_view among,
                                 std::span<const std::uint64_t> by_reason);

}  // namespace rankfold::detail
