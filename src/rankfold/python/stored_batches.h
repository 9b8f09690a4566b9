#pragma once

// The tables that only Python has: what a function has returned, what it was given from memory, and
// a text's lines.

#include "rankfold/columns/arrow/message.h"
#include "rankfold/table/plan/plan.h"

namespace rankfold::detail {

// What some messages have together.
struct BatchSummary {
  ColumnSpec record = {.type = {TypeId::null}};
  std::uint64_t rows = 0;
  std::uint64_t bytes = 0;

  static BatchSummary merged(const BatchSummary& a, const BatchSummary& b);

  template <class Archive>
  void serialize(Archive& archive, unsigned /*version*/) {
    archive& record& rows& bytes;
  }
};

using AddMessage = FunctionRef<void(std::string_view, LocalPairs&)>;

// Collective. `run` is a stage, which adds each message through the function that it is given.
// Without any, the table has `usual_columns`, or else any that is asked for.
FrontEndStep store_batches(Engine& engine, const Schema& usual_columns,
                           FunctionRef<std::shared_ptr<Pairs>(AddMessage)> run,
                           Schema* found_columns = nullptr);

// Collective. The frames of a file that start at these offsets.
FrontEndStep load_batches(Engine& engine, const std::string& path,
                          const std::vector<std::uint64_t>& offsets);

FrontEndStep lines_of(Input& input);
FrontEndStep not_computed(std::string what);  // for a plan that is only explained

}  // namespace rankfold::detail
