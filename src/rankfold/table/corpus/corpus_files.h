#pragma once

// The files of a Corpus, which must all be of the first one's kind.

#include "rankfold/formats/documents/document_reader.h"
#include "rankfold/input/input.h"

namespace rankfold::detail {

// Collective. Of the first file with any content; csv for any table.
TextFormat::Kind kind_of_first_file(Input& input, const TextFormat& format);

// Checks the records of a corpus that is no table.
class CorpusRecords {
 public:
  CorpusRecords(const TextFormat& format, bool has_lines)
      : is_chosen_(format.kind == TextFormat::Kind::text), has_lines_(has_lines) {}

  // False for an empty file, which is a document but has no line.
  bool admits(const TextRecord& record, const ShardReader& shard);

 private:
  bool is_chosen_;
  bool has_lines_;
  std::string checked_;
};

}  // namespace rankfold::detail
