#pragma once

#include "rankfold/engine/join_index.h"
#include "rankfold/expression/evaluator.h"
#include "rankfold/table/operators/stored_rows.h"

namespace rankfold::detail {

// Makes a join's batches of left rows and their partners, in the order of both.
class MatchWriter {
 public:
  // The layouts have the columns of the outputs and of the join's condition.
  MatchWriter(PlanContext& context, const JoinNode& join, JoinType type, const RowLayout& of_left,
              const RowLayout& of_right, const ColumnIds& outputs, VisitBatch visit);

  // Rows may meet their partners in several steps. This has a flag for each row of the next batch,
  // and `is_last` says that those without a partner will find none.
  std::vector<std::uint8_t> has_partner;

  // `find(row, take)` gives `take` each row of the other side with that key, for as long as that
  // returns true.
  template <class Find>
  void add(const Batch& left, Find find, bool is_last = true) {
    has_partner.resize(left.rows);
    for (std::uint32_t row = 0; row < left.rows; ++row) {
      std::size_t count = 0;
      find(row, [&](std::string_view partner) {
        if (!takes_partners_) return test_existence(left, row, partner, ++count);
        if (!condition_) note_partner(row);
        add_pair(left, row, partner);
        return true;
      });
      if (is_last && keeps_unmatched_ && has_partner[row] == 0) add_pair(left, row, {});
    }
    flush(left);
    if (is_last && !takes_partners_) visit_by_existence(left);
    if (is_last) has_partner.clear();
  }
  void probe(const JoinIndex& index, const Batch& left, const Column& keys, bool is_last = true);

 private:
  void note_partner(std::uint32_t row) {
    if (std::exchange(has_partner[row], 1) != 0 && !join_.for_second_partner.empty())
      throw Error(join_.for_second_partner);
  }
  bool test_existence(const Batch& left, std::uint32_t row, std::string_view partner,
                      std::size_t count) {
    if (!condition_) has_partner[row] = 1;
    if (has_partner[row] != 0) return false;
    add_pair(left, row, partner);
    // A row with many candidates may need only the first few.
    if (count >= 16 && std::has_single_bit(count)) flush(left);
    return true;
  }
  // A partner without an address stands for none.
  void add_pair(const Batch& left, std::uint32_t row, std::string_view partner) {
    if (partner.data() == nullptr) unmatched_.push_back(static_cast<std::uint32_t>(rows_.size()));
    rows_.push_back(row);
    partners_.add(partner);
    if (partners_.is_full(most_rows_)) flush(left);
  }
  void flush(const Batch& left);
  std::vector<std::uint32_t> pairs_to_keep(const Batch& pairs);
  void visit_by_existence(const Batch& left);

  PlanContext& context_;
  const JoinNode& join_;
  JoinType type_;
  bool takes_partners_;
  bool keeps_unmatched_;
  const ColumnIds& of_left_;
  const RowLayout& of_right_;
  const ColumnIds& outputs_;
  VisitBatch visit_;
  std::optional<Evaluator> condition_;
  std::size_t most_rows_;
  std::vector<std::uint32_t> rows_;
  HeldStrings partners_;
  std::vector<std::uint32_t> unmatched_;  // among those
  BatchSplitter splitter_;
};

}  // namespace rankfold::detail
