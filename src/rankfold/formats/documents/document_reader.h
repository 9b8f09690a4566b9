#pragma once

// A document's id and text, from any format that has them.

#include <span>

#include "rankfold/formats/table/table_reader.h"

namespace rankfold {

struct TextFormat {
  enum class Kind { recognized, text, gigaword, medline, wex, dblp, csv, tsv, jsonl, sequencefile };
  Kind kind = Kind::recognized;
  bool document_per_line = false;
  std::string id_field = {};
  std::string text_field = {};
  TableFormat table = {};  // its separator and header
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

// Reads one rank's pieces.
class DocumentReader {
 public:
  using Visit = FunctionRef<void(const TextRecord&)>;

  DocumentReader(TextFormat format, Grain grain);

  RowSummary summarize(Piece& piece) const;
  void read(Piece& piece, RowState state, Visit visit);

  TableReader& table() { return table_; }
  // Of the formats that pick the text out of a record.
  std::uint64_t records = 0;
  std::uint64_t records_with_text = 0;

 private:
  TextFormat::Kind kind_of(const Piece& piece) const;
  void read_plain(Piece& piece, RowState state, Visit visit) const;
  void read_sequence_file(Piece& piece,
                          FunctionRef<void(std::string_view, std::string_view)> give) const;

  TextFormat format_;
  Grain grain_;
  TableReader table_;
};

}  // namespace rankfold
