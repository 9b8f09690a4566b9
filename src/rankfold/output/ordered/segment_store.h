#pragma once

// The two ways in which an OrderedWriter's segments reach their places.

#include "rankfold/output/output.h"

namespace rankfold::detail {

// A part of a directory, as the job has chosen it. Parts are renumbered from 0 in each folder.
struct PartName {
  std::string folder = {};  // with its final slash
  std::uint64_t number = 0;

  bool operator==(const PartName&) const = default;

  template <class Archive>
  void serialize(Archive& archive, unsigned /*version*/) {
    archive& folder& number;
  }
};

class SegmentStore : Immovable {
 public:
  virtual ~SegmentStore() = default;

  // `order` is the segment's place in the output. It ascends, and 0 is the header's. With a part,
  // one order may come several times.
  virtual void start(std::uint64_t order, const std::optional<PartName>& part) = 0;
  virtual void expect(std::uint64_t /*bytes*/) {}
  virtual void append(std::string_view bytes) = 0;
  virtual void end() {}
  virtual void progress() {}  // while no bytes come
  virtual void end_all() {}

  // Collective.
  virtual void finish() = 0;
  virtual bool take_back() { return true; }
};

// For a stream or a local file: a segment is written as soon as those before it have their sizes.
// Collective.
std::unique_ptr<SegmentStore> streaming_store(Engine& engine, Output& output, bool is_live);

// For a directory, whose parts depend on the size of all, and for a store that is far away: all is
// held until the end. `header_of_parts` goes before each chosen part.
std::unique_ptr<SegmentStore> spooling_store(Engine& engine, Output& output,
                                             std::string header_of_parts, std::string extension);

}  // namespace rankfold::detail
