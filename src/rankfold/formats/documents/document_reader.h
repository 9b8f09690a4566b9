#pragma once

// A document's id and text, from any format that has them.

#include "rankfold/formats/documents/pubmed_citations.h"
#include "rankfold/formats/public/text_format.h"
#include "rankfold/formats/table/table_reader.h"

namespace rankfold::detail {

using VisitDocument = FunctionRef<void(const TextRecord&)>;

// Its fields are the text, and then any id.
TableRequest table_request_for(const TextFormat& format);

class DocumentReader final : public FormatList<VisitDocument> {
 public:
  DocumentReader(const TextFormat& format, Grain grain);

  TextFormat::Kind kind_of(const Layout& layout) const {
    return kinds_[layout.format];
  }  // csv for any table
  void read(ShardReader& shard, const Layout& layout, RowState state,
            VisitDocument visit) override {
    current = &shard;
    FormatList::read(shard, layout, state, visit);
  }
  ShardReader* current = nullptr;  // while a record is visited

  // Of the formats that pick the text out of a record.
  struct TextCounts {
    std::uint64_t records = 0;
    std::uint64_t records_with_text = 0;

    TextCounts operator+(const TextCounts& other) const {
      return {records + other.records, records_with_text + other.records_with_text};
    }
    template <class Archive>
    void serialize(Archive& archive, unsigned /*version*/) {
      archive& records& records_with_text;
    }
  };
  TextCounts found;
  TableReader table;
  std::optional<OutdatedCitations> outdated_citations;  // if the input has PubMed's files

 private:
  std::vector<TextFormat::Kind> kinds_;
};

}  // namespace rankfold::detail
