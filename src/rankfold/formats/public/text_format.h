#pragma once

#include <span>
#include <string>

#include "rankfold/formats/public/table_format.h"

namespace rankfold {

struct TextFormat {
  enum class Kind {
    recognized,
    text,
    gigaword,
    medline,
    wex,
    dblp,
    csv,
    tsv,
    jsonl,
    sequencefile,
    parquet,
    mediawiki,
    pubmed,
    wet
  };
  Kind kind = Kind::recognized;
  bool document_per_line = false;
  std::string id_field = {};
  std::string text_field = {};
  TableFormat table = {};     // its separator and header
  bool json_as_text = false;  // JSON without a text field is read as it stands, and not refused
  bool file_is_one_record = false;  // of plain text, for a job that needs a document whole
};

// Valid during one call of a mapper.
struct TextRecord {
  std::string_view id;
  std::string_view text;
  TextFormat::Kind format;
  std::span<const std::string> authors = {};  // of dblp
};

// How a mapper can take plain text. Blocks are faster, and words need no line in memory.
enum class Grain { record, lines, words };

}  // namespace rankfold
