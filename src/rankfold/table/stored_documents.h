#pragma once

#include "rankfold/engine/placed_values.h"
#include "rankfold/formats/public/text_format.h"
#include "rankfold/input/input.h"
#include "rankfold/output/output.h"

namespace rankfold::detail {

// A corpus's records as they were stored, so that some can be written again. Everything is
// collective.
class StoredDocuments : Immovable {
 public:
  using Visit = FunctionRef<void(const TextRecord&)>;
  using SegmentSizes = PlacedValues::SegmentSizes;

  // The first file with any content tells the format. Without `has_ids`, an id may be left empty.
  static std::unique_ptr<StoredDocuments> open(Engine& engine, Input& input,
                                               const TextFormat& format, bool has_ids,
                                               Output& output);
  virtual ~StoredDocuments() = default;

  virtual bool can_be_written() const { return true; }
  virtual void read(Observer& observer, Visit visit) = 0;
  virtual void conclude() = 0;  // after the first pass
  // `sizes` are those of the first pass, if another will have the same.
  virtual void write_without(Pairs& positions, std::optional<SegmentSizes> sizes) = 0;
};

}  // namespace rankfold::detail
