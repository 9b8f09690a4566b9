#include "rankfold/table/condition.h"

#include <re2/re2.h>

#include "rankfold/table/decimal.h"

namespace rankfold::detail {
namespace {

// As in SQL, a comparison with a missing cell is unknown, and so is its negation.
enum class Truth { no, unknown, yes };

template <class T>
unsigned outcome_of(const T& a, const T& b) {
  return a < b ? ConditionNode::less : (b < a ? ConditionNode::greater : ConditionNode::equal);
}

class Judge {
 public:
  Judge(const Row& row, std::size_t first) : row_(row), first_(first) {}

  Truth judge(const ConditionNode& node) const {
    using Kind = ConditionNode::Kind;
    switch (node.kind) {
      case Kind::all_of:
        return until(Truth::no, node.parts);
      case Kind::any_of:
        return until(Truth::yes, node.parts);
      case Kind::negation:
        return opposite_of(judge(node.parts[0]));
      case Kind::is_null:
        return truth_of(text_of(node.left).empty());
      case Kind::matches: {
        const std::string_view cell = text_of(node.left);
        return cell.empty()
                   ? Truth::unknown
                   : truth_of(RE2::PartialMatch({cell.data(), cell.size()}, *node.pattern));
      }
      default: {
        const unsigned outcome = compare(node.left, node.right);
        return outcome == 0 ? Truth::unknown : truth_of((outcome & node.outcomes) != 0);
      }
    }
  }

 private:
  static Truth truth_of(bool fact) { return fact ? Truth::yes : Truth::no; }
  static Truth opposite_of(Truth truth) {
    return truth == Truth::unknown ? truth : truth_of(truth == Truth::no);
  }
  std::string_view text_of(const Operand& operand) const {
    return row_.text(first_ + operand.field);
  }

  // From left to right, so that an earlier part can guard a later one.
  Truth until(Truth decisive, const std::vector<ConditionNode>& parts) const {
    Truth all = opposite_of(decisive);
    for (const ConditionNode& part : parts) {
      const Truth truth = judge(part);
      if (truth == decisive) return truth;
      if (truth == Truth::unknown) all = truth;
    }
    return all;
  }

  // 0 if it is unknown.
  unsigned compare(const Operand& left, const Operand& right) const {
    const std::size_t field = first_ + left.field;
    const std::string_view cell = row_.text(field);
    if (cell.empty()) return 0;
    switch (right.kind) {
      case Operand::Kind::text:
        return outcome_of<std::string_view>(cell, right.text);
      case Operand::Kind::truth:
        return outcome_of(ascii_lower(cell), right.text);
      case Operand::Kind::number:
        if (const auto key = key_if_number(row_, field)) return outcome_of(*key, right.value);
        return is_missing(cell) ? 0 : outcome_of(row_.number(field).key(), right.value);
      case Operand::Kind::time:
        return is_missing(cell)
                   ? 0
                   : outcome_of(static_cast<double>(row_.time(field).seconds), right.value.first);
      default:
        return compare_fields(field, first_ + right.field);
    }
  }

  // As numbers if both are, and else as text.
  unsigned compare_fields(std::size_t a, std::size_t b) const {
    if (row_.text(b).empty()) return 0;
    const auto first = key_if_number(row_, a);
    const auto second = key_if_number(row_, b);
    if (first && second) return outcome_of(*first, *second);
    if ((first || second) && is_missing(row_.text(first ? b : a))) return 0;
    return outcome_of(row_.text(a), row_.text(b));
  }

  const Row& row_;
  std::size_t first_;
};

}  // namespace

bool Condition::holds(const Row& row, std::size_t first) const {
  return Judge(row, first).judge(root_) == Truth::yes;
}

}  // namespace rankfold::detail
