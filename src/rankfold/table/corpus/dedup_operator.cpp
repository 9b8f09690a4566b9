// Removes duplicate documents, and keeps the first of each cluster.
//
// Exact duplicates are found by a hash of the text, and near ones by MinHash with
// locality-sensitive hashing. Only fingerprints are shuffled.

#include "rankfold/table/corpus/document_rows.h"
#include "rankfold/table/corpus/duplicates.h"

namespace rankfold::detail {
namespace {

using RemovedAndKept = std::pair<std::string, std::string>;

// The id of each removed document and that of the kept one, in input order.
Dataset<RemovedAndKept> ids_of_clusters(const Fingerprints& documents,
                                        const Duplicates& duplicates) {
  using Removed = std::pair<Position, std::string>;
  const auto to_kept = [](Nothing, const Fingerprint& removed, Position position, Position kept,
                          auto& emit) { emit(kept, std::tie(position, removed.id)); };
  const auto name_both = [](Nothing, const Fingerprint& kept, Position, const Removed& removed,
                            auto& emit) { emit(removed.first, std::tie(removed.second, kept.id)); };
  return documents
      .at_positions<Position, RemovedAndKept>(
          documents.at_positions<Position, Removed>(duplicates, to_kept), name_both)
      .sort_by_key()
      .map<RemovedAndKept>([](Position, const RemovedAndKept& ids, auto& emit) { emit(ids); });
}

// 0 if there are no duplicates.
std::uint64_t size_of_largest_cluster(const Duplicates& duplicates) {
  const auto largest =
      duplicates
          .map_reduce<Position, std::uint64_t>(
              [](Position, Position first, auto& emit) { emit(first, 1); }, std::plus{})
          .reduce([](std::uint64_t a, std::uint64_t b) { return std::max(a, b); });
  return largest ? *largest + 1 : 0;
}

KeptDocuments count_kept(const Fingerprints& documents, const Duplicates& duplicates) {
  const std::uint64_t bytes =
      documents.sum([](Nothing, const Fingerprint& one) { return one.bytes; });
  const auto size_of = [](Nothing, const Fingerprint& one, Position, Position, auto& emit) {
    emit(Nothing{}, one.bytes);
  };
  return {documents.size(), documents.size() - duplicates.size(), bytes,
          bytes - documents.at_positions<Nothing, std::uint64_t>(duplicates, size_of).sum()};
}

class DedupOperator final : public ComparingOperator {
 public:
  DedupOperator(PlanContext& context, const PlanNode& node) : ComparingOperator(context, node) {
    reason_ = removed_as_duplicate;
    DuplicateFinder finder(node_.request->dedup.value());
    const Fingerprints documents = read_fingerprints(finder);
    const Duplicates duplicates = finder.find(context.engine, documents);
    summarize(documents, duplicates);
    if (node_.request->clusters.output != nullptr)
      context.after_query.emplace_back(
          [request = node_.request, ids = ids_of_clusters(documents, duplicates)] {
            request->clusters.write(ids, {"removed", "kept"});
          });
    set_findings(duplicates);
  }

 private:
  Fingerprints read_fingerprints(DuplicateFinder& finder) {
    std::uint64_t& without_text = context_.engine.report.job_counter("records without text");
    const bool keeps_ids = node_.request->clusters.output != nullptr;
    Fingerprint one;
    return with_documents([&](const Source<DocumentView>& documents) {
      return documents.map<Nothing, Fingerprint>([&](const DocumentView& document, auto& emit) {
        one.bytes = document.text.size();
        one.id = keeps_ids && !document.is_removed ? document.id : "";
        one.hashes.clear();
        if (!document.text.empty()) finder.append_hashes(document.text, one.hashes);
        without_text += document.text.empty() && !document.is_removed ? 1U : 0U;
        emit(Nothing{}, one);
      });
    });
  }

  void summarize(const Fingerprints& documents, const Duplicates& duplicates) {
    const std::uint64_t largest = size_of_largest_cluster(duplicates);
    const auto kept =
        node_.verdicts ? std::nullopt : std::optional(count_kept(documents, duplicates));
    const std::uint64_t at_least = std::min<std::uint64_t>(documents.size(), 1);
    Report& report = context_.engine.report;
    if (!context_.engine.comm.is_root()) return;
    report.counter("largest_cluster") = std::max(largest, at_least);
    std::string note = kept ? kept->add_to(report) : "";
    if (largest > 0)
      note += (kept ? "; " : "") + ("the largest cluster has " + show_count(largest, "document"));
    if (!note.empty()) report.note(std::move(note));
  }
};

}  // namespace

OperatorPtr open_dedup(PlanContext& context, const PlanNode& node) {
  return std::make_unique<DedupOperator>(context, node);
}

}  // namespace rankfold::detail
