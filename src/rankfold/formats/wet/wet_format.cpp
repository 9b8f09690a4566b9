// Common Crawl's WET files as a table with fixed columns: a row for each `conversion` record.
//
// A text may quote a WARC header, so only the lengths tell where records start. From any place, the
// next record is at the first whole header, and a shard's summary gives, for each place at which it
// may be entered, how far its last record reaches into the next shard.

#include <fmt/format.h>

#include "rankfold/base/public/strings.h"
#include "rankfold/formats/table/table_reader.h"
#include "rankfold/formats/wet/warc_header.h"
#include "rankfold/text/scan.h"
#include "rankfold/text/unicode.h"

namespace rankfold::detail {
namespace {

constexpr auto wet_fields =
    std::to_array<std::string_view>({"id", "url", "date", "language", "text"});
constexpr std::size_t wet_date_column = 2;

std::size_t count_leading_line_ends(std::string_view text) {
  return std::min(text.find_first_not_of("\r\n"), text.size());
}

// Moves to the first whole header that starts in the shard.
std::optional<WarcHeader> skip_to_warc_header(ShardReader& shard) {
  while (shard.skip_to_marker(warc_marker) && shard.offset() < shard.end()) {
    WarcHeader header = parse_warc_header(shard.view());
    while (header.kind == WarcHeader::Kind::cut && shard.fill())
      header = parse_warc_header(shard.view());
    if (header.is_whole()) return header;
    shard.consume(1);
  }
  return std::nullopt;
}

// Calls `visit(place, header)` for each record that starts in `text`, which starts at one.
template <class Visit>
void for_each_warc_header(std::string_view text, Visit visit) {
  for (std::uint64_t at = 0; at < text.size();) {
    at += before_text(text.substr(at), warc_marker);
    const WarcHeader header = parse_warc_header(text.substr(at));
    if (header.kind == WarcHeader::Kind::cut) return;
    if (header.is_whole()) visit(at, header);
    at += header.is_whole() ? header.record_bytes() : 1;
  }
}

class WetBatch final : public CellBatch {
 public:
  WetBatch(TableRequest& request, ShardReader& of_shard, const Layout& of_layout,
           VisitSourceBatch visit)
      : CellBatch(TableKind::wet, request, of_shard, of_layout, visit) {
    add_fields_of_layout();
    add_whole_rows(names_of_cells(), wet_fields.size(), false);
  }

  Schema columns_of_file() const override {
    Schema columns;
    for (const std::string_view name : wet_fields)
      columns.emplace_back(spec_of_column(columns.size())).name = name;
    return columns;
  }
  std::vector<std::string> names_of_cells() const override {
    return {wet_fields.begin(), wet_fields.end()};
  }
  void cells_of(std::size_t row, std::vector<CellView>& cells) override {
    cells.clear();
    for (const std::string_view cell : cells_in(row)) cells.emplace_back(CellType::text, cell);
  }
  std::string id_of(std::size_t row) override {
    return cells_in(row)[0].empty() ? CellBatch::id_of(row) : std::string(cells_in(row)[0]);
  }

 private:
  // A page that says only 404 is still text.
  const ColumnSpec& spec_of_column(std::size_t column) const override {
    return column == wet_date_column ? usual_spec_ : plain_text_;
  }

  ColumnSpec plain_text_;
};

// Reads a shard's records. It consumes their bytes only when it needs more, so that batches are
// long.
class WetReader {
 public:
  WetReader(ShardReader& shard, WetBatch& batch) : shard_(shard), batch_(batch) {}

  // What follows a record belongs to it, so a later shard passes over all before its first header.
  void read(std::uint64_t bytes_of_earlier_record) {
    if (!shard_.is_first()) {
      shard_.skip_to(shard_.begin() + bytes_of_earlier_record);
      if (!skip_to_warc_header(shard_)) return;
    }
    while (read_record()) continue;
  }

 private:
  std::string_view rest() const { return shard_.view().substr(at_); }

  bool fill() {
    shard_.consume(std::exchange(at_, 0));
    return shard_.fill();
  }

  // Goes on at the first header after so many bytes.
  bool reject(std::string_view fault, std::size_t bytes) {
    const char* const start = rest().data();
    shard_.reject(start,
                  fmt::format("the WET record at byte {} {}", shard_.offset_of(start), fault));
    shard_.consume(std::exchange(at_, 0) + bytes);
    return skip_to_warc_header(shard_).has_value();
  }

  bool read_record() {
    using enum WarcHeader::Kind;
    WarcHeader header;
    do {
      at_ += count_leading_line_ends(rest());
      header = parse_warc_header(rest());
    } while (header.kind == cut && fill());
    if (rest().empty() || shard_.is_stopped()) return false;
    if (header.kind == cut) return reject("is cut off within its header", 1);
    if (header.kind == malformed)
      return reject("has no WARC header: " + excerpt(rest().substr(0, 100)), 1);
    if (header.kind == without_length) return reject("has no valid Content-Length", 1);
    if (shard_.offset() + at_ >= shard_.end()) return false;

    const std::uint64_t bytes = header.record_bytes();
    const auto after = [&] {
      const std::string_view more = rest().substr(std::min<std::uint64_t>(bytes, rest().size()));
      return more.substr(count_leading_line_ends(more), warc_marker.size());
    };
    if (after().size() < warc_marker.size()) {
      while (fill() && after().size() < warc_marker.size()) continue;
      header = parse_warc_header(rest());  // whose views have moved
    }
    if (rest().size() < bytes)
      return reject(fmt::format("is cut off: its Content-Length is {}, and the file ends after {}",
                                header.content_bytes, rest().size() - header.bytes),
                    rest().size());
    if (!warc_marker.starts_with(after()))
      return reject(
          fmt::format("does not end where its Content-Length of {} says", header.content_bytes),
          bytes);
    add(header, rest().substr(0, bytes));
    at_ += bytes;
    return true;
  }

  void add(const WarcHeader& header, std::string_view record) {
    if (header.type != "conversion") return;
    if (!is_utf8(record))
      return shard_.reject(record.data(),
                           fmt::format("the WET record at byte {} is not valid UTF-8",
                                       shard_.offset_of(record.data())));
    const std::array cells{header.id, header.url, header.date, header.language,
                           record.substr(header.bytes)};
    batch_.add(cells, record);
  }

  ShardReader& shard_;
  WetBatch& batch_;
  std::size_t at_ = 0;  // in the shard's view
};

class WetFormat final : public TableFileFormat {
 public:
  explicit WetFormat(TableRequest& request) : request_(request) {}

  bool recognizes(const ShardReader& shard) const override { return looks_like_warc(shard); }

  void detect(ShardReader& shard, Layout& layout) const override {
    bool has_text = false;
    bool has_pages = false;
    for_each_warc_header(shard.head(), [&](std::uint64_t, const WarcHeader& header) {
      has_text |= header.type == "conversion";
      has_pages |= header.type != "conversion" && header.type != "warcinfo";
    });
    if (has_pages && !has_text)
      throw Error(shard.name() +
                  " is WARC without conversion records, so it has no plain text; read the crawl's "
                  "WET files");
    find_fixed_columns(request_, shard, "a WET file", wet_fields, "date", layout);
  }

  RowSummary summarize(ShardReader& shard, const Layout& /*layout*/) const override {
    // The start and the end of all that may be a record, from the shard's start.
    std::vector<std::pair<std::uint64_t, std::uint64_t>> places;
    const std::uint64_t begin = shard.is_first() ? 0 : shard.begin();
    shard.skip_to(shard.begin());
    while (const auto header = skip_to_warc_header(shard)) {
      places.emplace_back(shard.offset() - begin, shard.offset() - begin + header->record_bytes());
      shard.consume(1);
    }
    RowSummary summary;
    summary.bytes = shard.end() - begin;
    for (auto place = places.rbegin(); place != places.rend(); ++place) {
      const auto next =
          std::lower_bound(place.base(), places.end(), std::pair(place->second, std::uint64_t{0}));
      if (next != places.end()) place->second = next->second;
      if (summary.last_ends.empty() || summary.last_ends.begin()->second != place->second)
        summary.last_ends.emplace(*place);
    }
    return summary;
  }

  std::size_t whole_records(ShardReader& /*shard*/, const Layout& /*layout*/, std::string_view text,
                            RowState& /*state*/) const override {
    std::size_t last = 0;
    // Stray bytes at a chunk's end would pass for the start of a header that is cut off.
    for_each_warc_header(text, [&](std::uint64_t at, const WarcHeader&) {
      if (at > 0 && is_line_end(text[at - 1])) last = at;
    });
    return last;
  }

  void read(ShardReader& shard, const Layout& layout, RowState state,
            VisitSourceBatch visit) override {
    shard.format = "wet";
    WetBatch batch(request_, shard, layout, visit);
    if (!batch.start()) return;
    WetReader(shard, batch).read(static_cast<std::uint64_t>(state.depth));
    batch.finish();
  }

 private:
  TableRequest& request_;
};

}  // namespace

bool looks_like_warc(const ShardReader& shard) {
  // A first header that is cut or malformed must not make it plain text.
  std::string_view head = shard.head();
  const std::string_view version = trim(take_until(head, "\n"));
  return version.starts_with(warc_marker) && version.size() == warc_marker.size() + 1;
}

std::unique_ptr<TableFileFormat> wet_format(TableRequest& request) {
  return std::make_unique<WetFormat>(request);
}

}  // namespace rankfold::detail
