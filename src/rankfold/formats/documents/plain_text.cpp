#include "rankfold/formats/documents/plain_text.h"

#include "rankfold/formats/lines.h"
#include "rankfold/formats/table/row_feed.h"
#include "rankfold/text/public/words.h"

namespace rankfold::detail {
namespace {

// The job is failing anyway, so the block can be given again, by lines, to find the place.
[[noreturn]] void fail_within(Piece& piece, TextRecord record, VisitDocument visit,
                              const std::exception& cause) {
  const std::string_view block = record.text;
  for_each_line(block, [&](std::string_view line) {
    record.text = line;
    piece.guard(line.data(), [&] { visit(record); });
  });
  throw Error(piece.place_of(block.data()) + " or below: " + cause.what());
}

class PlainText final : public Format<VisitDocument> {
 public:
  PlainText(bool document_per_line, Grain grain)
      : document_per_line_(document_per_line), grain_(document_per_line ? Grain::record : grain) {}

  RowSummary summarize(Piece& piece) const override {
    return summarize_lines(piece, document_per_line_);
  }

  void read(Piece& piece, RowState state, VisitDocument visit) override {
    piece.format = "text";
    TextRecord record{piece.name(), "", TextFormat::Kind::text};
    if (piece.head().empty() && piece.is_first() && !document_per_line_)
      visit(record);  // still a document
    if (grain_ == Grain::record) {
      std::string place;
      return read_lines(
          piece,
          [&](std::string_view line) {
            if (document_per_line_) record.id = place = piece.place_of(line.data());
            record.text = line;
            visit(record);
            ++piece.records;
          },
          state.line);
    }
    read_text_blocks(piece, grain_ == Grain::words ? Cut::words : Cut::lines,
                     [&](std::string_view block) {
                       record.text = block;
                       try {
                         visit(record);
                       } catch (const BadRecord& bad) {
                         fail_within(piece, record, visit, bad);
                       }
                     });
  }

 private:
  bool document_per_line_;
  Grain grain_;
};

}  // namespace

std::unique_ptr<Format<VisitDocument>> plain_text_format(bool document_per_line, Grain grain) {
  return std::make_unique<PlainText>(document_per_line, grain);
}

}  // namespace rankfold::detail
