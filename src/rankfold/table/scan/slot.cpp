#include "rankfold/table/scan/slot.h"

#include <algorithm>
#include <bit>

namespace rankfold::detail {
namespace {

struct TypeAnswer {
  template <class Value>
  explicit TypeAnswer(Value given, bool has_effect = true)
      : value(static_cast<std::uint32_t>(given)), matters(has_effect) {}

  std::uint32_t value;
  bool matters;
};

TypeAnswer answer_for(const Slot& slot, const CellCounts& counts, TypeQuestion question) {
  using enum CellCounts::CellClass;
  const Family family = slot.declared ? Type{slot.declared->id}.family() : counts.family();
  const bool has_marks = counts[missing_marks] > 0;
  switch (question) {
    case TypeQuestion::family:
      return TypeAnswer(family);
    case TypeQuestion::marks_are_null:
      return TypeAnswer(family != Family::text, has_marks);
    case TypeQuestion::has_quoted_numbers:
      return TypeAnswer(!slot.declared && 2 * counts[strings] > counts.values());
    case TypeQuestion::marks_are_null_in_copy:
      return TypeAnswer(family != Family::text && family != Family::none &&
                            (slot.declared || !counts.has_others_than(family)),
                        has_marks);
    case TypeQuestion::json_form: {
      const Type type = slot.typed_by(counts).written_type();
      const JsonForm form =
          type.family() <= Family::number ? JsonForm::number_or_boolean : JsonForm::string;
      return TypeAnswer(type.id == TypeId::json ? JsonForm::nested : form,
                        has_marks || counts[numbers] + counts[booleans] + counts[nested] > 0);
    }
    case TypeQuestion::has_only_integers:
      return TypeAnswer(slot.declared ? slot.declared->id == TypeId::integer
                                      : family == Family::number && counts[fractions] == 0);
    case TypeQuestion::has_ambiguous_numbers:
      return TypeAnswer(family == Family::number && counts[either_marks] > 0);
    case TypeQuestion::has_ambiguous_times:
      return TypeAnswer(counts[ambiguous] > 0);
    case TypeQuestion::has_words:
      return TypeAnswer(!slot.declared && counts.has_others_than(family));
    default: {
      const Type type = slot.typed_by(counts).written_type();
      return TypeAnswer(std::bit_cast<std::uint32_t>(std::array<std::uint8_t, 4>{
          static_cast<std::uint8_t>(type.id), type.precision, type.scale, type.is_utc}));
    }
  }
}

bool is_fragile(TypeQuestion question) { return question >= TypeQuestion::marks_are_null_in_copy; }

}  // namespace

std::uint32_t Slot::ask(TypeQuestion question) {
  // What --type says leaves only the number of digits open.
  if (!declared || (question == TypeQuestion::type && declared->id != TypeId::text) ||
      question == TypeQuestion::has_ambiguous_numbers ||
      question == TypeQuestion::has_ambiguous_times)
    use.questions.insert(question);
  use.needs_marks = use.needs_orders = true;
  const TypeAnswer now = answer_for(*this, counts, question);
  const auto earlier = answers.try_emplace(question, now.value).first;
  return now.matters ? earlier->second = now.value : earlier->second;
}

Family Slot::family() const {
  return static_cast<Family>(answer_for(*this, counts, TypeQuestion::family).value);
}

ColumnSpec Slot::typed_by(const CellCounts& some) const {
  ColumnSpec typed = spec;
  if (spec.storage == Storage::native || spec.type.id != TypeId::text) return typed;
  some.describe(typed, declared);
  // Nothing shows that a column of `Unknown` alone is not text.
  if (typed.type.id == TypeId::null && some[CellCounts::missing_marks] > 0) typed.type = {};
  return typed;
}

bool Slot::is_easily_wrong() const {
  return is_counted() && (family() == Family::none || is_fragile(*use.questions.rbegin()));
}

bool Slot::is_contradicted_by(const CellCounts& more) const {
  if (!is_easily_wrong()) return false;
  const CellCounts both = counts + more;
  return std::ranges::any_of(use.questions, [&](TypeQuestion question) {
    const TypeAnswer now = answer_for(*this, both, question);
    return is_fragile(question) && now.matters && now.value != answers.at(question);
  });
}

}  // namespace rankfold::detail
