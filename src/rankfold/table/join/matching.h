#pragma once

#include "rankfold/engine/pairs.h"
#include "rankfold/table/plan.h"
#include "rankfold/table/public/table.h"

namespace rankfold::detail {

// A side of a join is pairs of a key and a line. A row without a key has an empty one, and only the
// left side may have such rows.
using VisitKeyed = FunctionRef<void(std::string_view key, std::string_view line)>;
using KeyedPass = TablePass<VisitKeyed>;

KeyedPass keyed_in(std::shared_ptr<Pairs> pairs);

// Gets a left line with each of its partners', or with none. For semi and anti joins it gets each
// line that is kept, once.
using VisitMatch = FunctionRef<void(std::string_view left, std::optional<std::string_view> right)>;

// Collective. In the left side's order, and then the right's. The type is not outer. If it fits,
// and `may_copy`, the right side goes to every rank, and the left stays where it is. Otherwise
// both are sorted by key, and the matches by their places.
void match_sides(const KeyedPass& left, Pairs& right, JoinType type, bool may_copy,
                 Listener& listener, VisitMatch visit);

}  // namespace rankfold::detail
