#pragma once

// What makes two runs of a vertex program the same, for their checkpoints.

#include <typeinfo>

#include "rankfold/base/public/hash.h"
#include "rankfold/checkpoint/run_identity.h"
#include "rankfold/dataset/public/dataset.h"
#include "rankfold/graph/load/graph_reader.h"

namespace rankfold::detail {

class JobState;

// An argument of a vertex program. Its address tells which option set it, if one did.
struct ProgramArgument {
  const void* address;
  std::string encoded;
};

template <class T>
ProgramArgument argument_of(Comm& /*comm*/, const T& value) {
  return {&value, encode_value(value)};
}

// Collective.
template <class K, class V>
ProgramArgument argument_of(Comm& comm, const Dataset<K, V>& dataset) {
  std::uint64_t hashes = 0;
  dataset.with_positions().for_each([&](const K& key, const auto& placed) {
    hashes += hash_bytes(encode_value(key) + encode_value(placed));
  });
  return {&dataset, encode_value(comm.sum(hashes))};
}

// Without namespaces, so that moving a program does not orphan its checkpoints.
std::string name_of(const std::type_info& program);

// Collective.
RunIdentity identify(Comm& comm, const JobState& job, const GraphFormat& format,
                     const GraphInputs& inputs, const std::vector<ProgramArgument>& arguments);

}  // namespace rankfold::detail
