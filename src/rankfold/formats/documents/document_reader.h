#pragma once

// A document's id and text, from any format that has them.

#include "rankfold/formats/public/text_format.h"
#include "rankfold/formats/table/table_reader.h"

namespace rankfold::detail {

using VisitDocument = FunctionRef<void(const TextRecord&)>;

class DocumentReader final : public FormatList<VisitDocument> {
 public:
  DocumentReader(const TextFormat& format, Grain grain);

  // Of the formats that pick the text out of a record.
  struct Findings {
    std::uint64_t records = 0;
    std::uint64_t records_with_text = 0;

    Findings operator+(const Findings& other) const {
      return {records + other.records, records_with_text + other.records_with_text};
    }
    template <class Archive>
    void serialize(Archive& archive, unsigned /*version*/) {
      archive& records& records_with_text;
    }
  };
  Findings found;
  TableReader table;
};

}  // namespace rankfold::detail
