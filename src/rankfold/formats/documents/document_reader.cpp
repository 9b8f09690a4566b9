#include "rankfold/formats/documents/document_reader.h"

#include <fmt/format.h>

#include "rankfold/base/public/strings.h"
#include "rankfold/formats/documents/dblp.h"
#include "rankfold/formats/documents/gigaword.h"
#include "rankfold/formats/documents/wex.h"
#include "rankfold/formats/hadoop/sequence_file.h"
#include "rankfold/formats/hadoop/writable.h"
#include "rankfold/formats/lines.h"
#include "rankfold/formats/table/json.h"

namespace rankfold {
namespace {

using TextKind = TextFormat::Kind;

bool is_table(TextKind kind) {
  return kind == TextKind::csv || kind == TextKind::tsv || kind == TextKind::jsonl;
}

bool looks_like_medline(std::string_view line) {
  return all_digits(trim(take_until(line, "\t"))) && trim(line).starts_with('{');
}

TableReader table_reader_for(const TextFormat& format) {
  TableFormat table = format.table;
  if (format.kind == TextKind::csv) table.kind = TableFormat::Kind::csv;
  if (format.kind == TextKind::tsv) table.kind = TableFormat::Kind::tsv;
  if (format.kind == TextKind::jsonl) table.kind = TableFormat::Kind::jsonl;
  table.numbers_lines = format.id_field.empty();
  std::vector<Field> fields{
      {format.text_field.empty() ? "text" : format.text_field, Field::Use::text, "--text-field"}};
  if (!format.id_field.empty()) fields.push_back({format.id_field, Field::Use::text, "--id-field"});
  return {table, fields, true};
}

// The job is failing anyway, so the block can be given again, by lines, to find the place.
[[noreturn]] void fail_within(Piece& piece, TextRecord record, DocumentReader::Visit visit,
                              const std::exception& cause) {
  const std::string_view block = record.text;
  for_each_line(block, [&](std::string_view line) {
    record.text = line;
    piece.guard(line.data(), [&] { visit(record); });
  });
  throw Error(piece.place_of(block.data()) + " or below: " + cause.what());
}

}  // namespace

DocumentReader::DocumentReader(TextFormat format, Grain grain)
    : format_(std::move(format)),
      grain_(format_.document_per_line ? Grain::record : grain),
      table_(table_reader_for(format_)) {}

TextKind DocumentReader::kind_of(const Piece& piece) const {
  if (format_.kind != TextKind::recognized) return format_.kind;
  if (looks_like_sequence_file(piece)) return TextKind::sequencefile;
  if (!format_.text_field.empty() || !format_.id_field.empty())
    return TextKind::csv;  // or another table
  if (looks_like_gigaword(piece)) return TextKind::gigaword;
  if (most_lines(piece, looks_like_medline)) return TextKind::medline;
  if (looks_like_wex(piece)) return TextKind::wex;
  return most_lines(piece, looks_like_dblp) ? TextKind::dblp : TextKind::text;
}

RowSummary DocumentReader::summarize(Piece& piece) const {
  const TextKind kind = kind_of(piece);
  if (is_table(kind)) return table_.summarize(piece);
  return kind == TextKind::text && format_.document_per_line
             ? summarize_rows(piece, {'\t', false}, 0)
             : RowSummary{};
}

void DocumentReader::read(Piece& piece, RowState state, Visit visit) {
  const TextKind kind = kind_of(piece);
  DblpEntry entry;
  const auto give = [&](std::string_view id, std::string_view text) {
    visit({id, text, kind, entry.authors});
    ++records;
    records_with_text += trim(text).empty() ? 0U : 1U;
  };
  const auto for_each_row = [&](const char* name, auto parse) {
    piece.format = name;
    read_lines(piece, [&](std::string_view line) {
      if (trim(line).empty()) return;
      parse(line);
      ++piece.records;
    });
  };
  std::string id;
  std::string text;
  if (kind == TextKind::text) {
    read_plain(piece, state, visit);
  } else if (kind == TextKind::gigaword) {
    piece.format = "gigaword";
    read_gigaword(piece, give);
  } else if (kind == TextKind::sequencefile) {
    read_sequence_file(piece, give);
  } else if (kind == TextKind::medline) {
    JsonRecord article(piece);
    for_each_row("medline", [&](std::string_view line) {
      if (!looks_like_medline(line))
        throw BadRecord("not a PMID, a tab and JSON, as --format medline needs: " + excerpt(line));
      const std::string_view number = trim(take_until(line, "\t"));
      article.parse(line);
      article.abstract(text);
      give(number, text);
    });
  } else if (kind == TextKind::wex) {
    for_each_row("wex", [&](std::string_view line) {
      const WexRow row = parse_wex_row(line);
      give(unescape_wex(row.title, id), unescape_wex(row.text, text));
    });
  } else if (kind == TextKind::dblp) {
    for_each_row("dblp", [&](std::string_view line) {
      entry.parse(line);
      give(entry.id, entry.title);
    });
  } else {
    table_.read(piece, state, [&](const Row& row) {
      if (format_.id_field.empty()) return give(piece.place_of(row.raw().data()), row.text(0));
      if (row.text(1).empty()) throw BadRecord("the --id-field is empty");
      give(row.text(1), row.text(0));
    });
  }
}

void DocumentReader::read_plain(Piece& piece, RowState state, Visit visit) const {
  piece.format = "text";
  TextRecord record{piece.name(), "", TextKind::text};
  if (piece.head().empty() && piece.is_first() && !format_.document_per_line)
    visit(record);  // still a document
  if (grain_ == Grain::record) {
    std::string place;
    return read_lines(
        piece,
        [&](std::string_view line) {
          if (format_.document_per_line) record.id = place = piece.place_of(line.data());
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

void DocumentReader::read_sequence_file(
    Piece& piece, FunctionRef<void(std::string_view, std::string_view)> give) const {
  if (piece.head().empty()) return;
  piece.format = "sequencefile";
  SequenceFile file(piece);
  const std::string entry = format_.text_field.empty() ? "content" : format_.text_field;
  file.read([&](std::string_view key, std::string_view value) {
    const bool is_map = file.value_type().ends_with("MapWritable");
    give(writable_content(file.key_type(), key), is_map
                                                     ? map_writable_entry(value, entry).value_or("")
                                                     : writable_content(file.value_type(), value));
  });
}

}  // namespace rankfold
