#include "rankfold/formats/binary/records.h"

#include <fmt/format.h>

#include "rankfold/base/public/sizes.h"
#include "rankfold/base/public/strings.h"

namespace rankfold::detail {
namespace {

void give_record(Piece& piece, std::string_view record, VisitBytes visit) {
  piece.guard(record.data(), [&] {
    visit(record);
    ++piece.records;
  });
}

// Of overlapping places where a delimiter stands, as "\n\n" does in three line ends, which one
// counts depends on all before them. A place that no earlier one overlaps always counts, so a piece
// owns the records from the first such place in its extent.
bool is_sure_place(std::string_view bytes, std::size_t at, std::string_view delimiter) {
  const std::size_t from = at - std::min(at, delimiter.size() - 1);
  return bytes.find(delimiter, from) == at;
}

bool skip_to_sure_place(Piece& piece, std::string_view delimiter) {
  const std::size_t context = delimiter.size() - 1;
  piece.skip_to(piece.begin() - std::min<std::uint64_t>(piece.begin(), context));
  for (std::uint64_t from = piece.begin(); from < piece.end();) {
    const std::size_t at = piece.view().find(delimiter, from - piece.offset());
    if (at != npos && is_sure_place(piece.view(), at, delimiter)) {
      const bool is_own = piece.offset() + at < piece.end();
      piece.consume(at + delimiter.size());
      return is_own;
    }
    const std::size_t searched = piece.view().size() - std::min(piece.view().size(), context);
    from = std::max(from, piece.offset() + (at != npos ? at + 1 : searched));
    const std::size_t passed = std::min<std::uint64_t>(from - piece.offset(), piece.view().size());
    piece.consume(passed - std::min(passed, context));
    if (at == npos && !piece.fill()) break;
  }
  return false;
}

// The length of the record at `at` in the view. Nothing at the end of the stream.
std::optional<std::size_t> measure(Piece& piece, const RecordFormat& format, std::size_t at) {
  if (piece.peek(at + 1).size() <= at) return std::nullopt;
  for (bool is_all = false;; is_all = !piece.fill()) {
    const std::string_view bytes = piece.view().substr(at);
    const auto length = format.length(bytes, is_all);
    if (length == 0) throw BadRecord("the job's format gives a record a length of 0");
    if (length && *length <= bytes.size()) return length;
    if (is_all) throw BadRecord("the file ends within a record");
  }
}

// Bytes that are no record's start may make a format ask for anything, or throw anything.
template <class Attempt>
auto unless_it_fails(Attempt attempt) -> decltype(attempt()) {
  try {
    return attempt();
  } catch (const std::bad_alloc&) {
    throw;
  } catch (const std::exception&) {
    return std::nullopt;
  }
}

}  // namespace

void read_fixed(Piece& piece, std::size_t record_bytes, VisitBytes visit) {
  piece.skip_to((piece.begin() + record_bytes - 1) / record_bytes * record_bytes);
  while (piece.offset() < piece.end() && !piece.peek(record_bytes).empty()) {
    const std::string_view view = piece.view();
    if (view.size() < record_bytes) {
      piece.reject(view.data(), fmt::format("the file ends within a record of {}",
                                            show_count(record_bytes, "byte")));
      return;
    }
    const std::uint64_t owned = piece.end() - piece.offset();
    std::size_t done = 0;
    for (; done < owned && done + record_bytes <= view.size(); done += record_bytes)
      give_record(piece, view.substr(done, record_bytes), visit);
    piece.consume(done);
  }
}

void read_between(Piece& piece, std::string_view delimiter, VisitBytes visit) {
  if (!piece.is_first() && !skip_to_sure_place(piece, delimiter)) return;
  // The last delimiter and what follows it, to tell whether the next place is sure.
  std::string recent(delimiter);
  bool follows_delimiter = !piece.is_first();
  for (bool more = true; more;) {
    const std::size_t at = piece.view().find(delimiter);
    if (at == npos) {
      more = piece.fill();
      if (!more && !piece.view().empty()) give_record(piece, piece.view(), visit);
      continue;
    }
    give_record(piece, piece.view().substr(0, at), visit);
    if (piece.offset() + at >= piece.end()) {
      const std::size_t context = std::min(at, delimiter.size());
      const std::size_t kept = follows_delimiter && at == context ? delimiter.size() : 0;
      recent.assign(delimiter, 0, kept)
          .append(piece.view().substr(at - context, context + delimiter.size()));
      more = !is_sure_place(recent, kept + context, delimiter);
    }
    follows_delimiter = true;
    piece.consume(at + delimiter.size());
  }
}

std::uint64_t read_measured(Piece& piece, const RecordFormat& format, std::uint64_t start,
                            VisitBytes visit) {
  if (start >= piece.end()) return start;
  for (piece.skip_to(start); piece.offset() < piece.end();) {
    std::optional<std::size_t> length;
    try {
      length = measure(piece, format, 0);
    } catch (const BadRecord& bad) {  // it cannot be skipped, since nothing says where it ends
      throw Error(piece.place_of(piece.view().data()) + ": " + bad.what());
    }
    if (!length) break;
    give_record(piece, piece.view().substr(0, *length), visit);
    piece.consume(*length);
  }
  return piece.offset();
}

std::optional<std::uint64_t> guess_start(Piece& piece, const RecordFormat& format) {
  constexpr std::size_t most_tried = 64 * kib;
  constexpr int records_in_a_row = 4;
  piece.skip_to(piece.begin());
  for (std::size_t tried = 0; tried < most_tried && piece.begin() + tried < piece.end(); ++tried) {
    const auto start = unless_it_fails([&]() -> std::optional<std::uint64_t> {
      std::size_t at = tried;
      for (int count = 0; count < records_in_a_row; ++count)
        at += measure(piece, format, at).value_or(0);
      return piece.begin() + tried;
    });
    if (start) return start;
  }
  return std::nullopt;
}

std::optional<std::uint64_t> try_measuring(Piece& piece, const RecordFormat& format,
                                           std::uint64_t start) {
  return unless_it_fails([&]() -> std::optional<std::uint64_t> {
    if (start >= piece.end()) return start;
    for (piece.skip_to(start); piece.offset() < piece.end();) {
      const auto length = measure(piece, format, 0);
      if (!length) break;
      piece.consume(*length);
    }
    return piece.offset();
  });
}

}  // namespace rankfold::detail
