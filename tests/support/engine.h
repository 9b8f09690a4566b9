#pragma once

#include "rankfold/engine/engine.h"
#include "support/ranks.h"

// Runs `test` with the engine of a job that has so much memory.
inline void with_engine(Ranks& ranks, std::size_t memory,
                        rankfold::FunctionRef<void(rankfold::Engine&)> test) {
  ranks.settings.memory = memory;
  ranks.result_of([&](rankfold::Job& job) { test(job.engine()); });
}
