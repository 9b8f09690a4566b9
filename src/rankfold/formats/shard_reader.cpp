// Buffering, marker search and line numbers for a shard. Lines are counted only on demand, since a
// shard in the middle of a file would have to read all before it.

#include "rankfold/formats/shard_reader.h"

#include <fmt/format.h>

#include "rankfold/base/public/sizes.h"
#include "rankfold/base/require.h"
#include "rankfold/text/scan.h"

namespace rankfold::detail {

ShardReader::ShardReader(std::string name, BufferedReader& in, Extent extent,
                         std::size_t record_limit, Content content, ReadContext& owner)
    : name_(std::move(name)),
      in_(in),
      extent_(extent),
      record_limit_(record_limit),
      owner_(owner),
      is_text_(content == Content::text),
      first_(extent.begin == 0),
      seekable_(in.file() != nullptr) {
  if (is_text_ && in_.peek(3) == "\xef\xbb\xbf") {
    in_.consume(3);
    counted_to_ = origin_ = 3;
  }
  extent_.begin = std::max(extent_.begin, origin_);
  if (first_ || !seekable_) lengthen_head(head_bytes);
}

ShardReader::ShardReader(const StreamStart& start, BufferedReader& in, Extent extent,
                         std::uint64_t line, std::size_t record_limit, ReadContext& owner)
    : name_(start.name),
      in_(in),
      extent_(extent),
      record_limit_(record_limit),
      owner_(owner),
      is_text_(true),
      first_(extent.begin == start.origin),
      seekable_(false),
      shared_head_(&start.head),
      head_wanted_(start.head.size() + (start.head_is_all ? 1 : 0)),
      origin_(start.origin),
      counted_to_(extent.begin),
      line_(line) {}

void ShardReader::lengthen_head(std::size_t bytes) {
  require(offset() == origin_, "nothing has been consumed");
  head_wanted_ = bytes;
  head_ = in_.peek(bytes);
  if (has_stalled()) head_wanted_ = head_->size();
  // A small file is dropped from the buffer too, so that it is read in steps like any other.
  if (seekable_ && in_.step() < head_->size()) in_.seek(origin_);
}

std::string_view ShardReader::head() const {
  if (shared_head_ != nullptr) return *shared_head_;
  if (!head_) {
    std::string bytes(std::min<std::uint64_t>(head_bytes, in_.file()->size() - origin_), '\0');
    in_.file()->file().read_at(origin_, bytes.data(), bytes.size());
    head_ = std::move(bytes);
  }
  return *head_;
}

bool ShardReader::fill() {
  if (before_release) before_release();
  if (view().size() > record_limit_) {
    throw Error(
        fmt::format("{}: a record at byte {} is longer than the limit of {}, a sixteenth of "
                    "--memory and at most 1 GiB",
                    place_of(view().data()), offset(), show_size(record_limit_)));
  }
  return in_.fill(record_limit_ + 64 - view().size());
}

void ShardReader::refuse_values(const char* at, std::string_view what) {
  throw Error(fmt::format("{}: a record has more than {} {}; a larger --memory raises that limit",
                          place_of(at), show_count(most_values()), what));
}

std::string_view ShardReader::peek(std::size_t count) {
  const auto has_enough = [this] { return has_stalled() && view().find('\n') != npos; };
  while (view().size() < count && !has_enough() && fill()) {
  }
  return view().substr(0, count);
}

void ShardReader::consume(std::size_t count) {
  require(count <= view().size(), "the bytes are in view");
  if (before_release) before_release();
  // Keep counting where these bytes cannot be read again, or where lines are being asked for.
  const bool counting = !seekable_ || counted_to_ > std::max(offset(), origin_ + 1) - 1;
  if (is_text_ && counting && offset() + count > counted_to_) line_of(view().data() + count);
  in_.consume(count);
  owner_.advanced(count);
}

void ShardReader::skip_to(std::uint64_t offset) {
  if (seekable_ && offset > this->offset() + view().size()) in_.seek(offset);
  while (this->offset() < offset && (!view().empty() || fill())) {
    consume(std::min<std::uint64_t>(view().size(), offset - this->offset()));
  }
}

bool ShardReader::skip_to_marker(std::string_view marker) {
  while (offset() < end()) {
    const std::size_t at = before_text(view(), marker);
    const bool is_found = at < view().size();
    consume(is_found ? at : at - std::min(at, marker.size() - 1));
    if (is_found) return true;
    if (!fill()) break;
  }
  return false;
}

std::size_t ShardReader::find_marker(std::string_view marker, std::size_t from) {
  do {
    const std::size_t start = std::min(from, view().size());
    const std::size_t at = start + before_text(view().substr(start), marker);
    if (at < view().size()) return at;
    from = std::max(from, at - std::min(at, marker.size() - 1));
  } while (fill());
  return std::string_view::npos;
}

void ShardReader::count_lines(std::string_view next_bytes) {
  if (next_bytes.empty()) return;
  line_ += count_line_ends(next_bytes) - (after_return_ && next_bytes.front() == '\n' ? 1 : 0);
  after_return_ = next_bytes.back() == '\r';
  counted_to_ += next_bytes.size();
}

std::uint64_t ShardReader::line_of(const char* at) {
  std::string earlier;
  while (counted_to_ < offset()) {
    earlier.resize(std::min<std::uint64_t>(head_bytes, offset() - counted_to_));
    in_.file()->file().read_at(counted_to_, earlier.data(), earlier.size());
    count_lines(earlier);
    owner_.advanced(0);
  }
  const char* counted = view().data() + (counted_to_ - offset());
  if (at < counted) return line_ - count_line_ends({at, counted});
  count_lines({counted, at});
  return line_;
}

void ShardReader::know_line(std::uint64_t offset, std::uint64_t line) {
  counted_to_ = offset;
  line_ = line;
  after_return_ = false;
}

std::string ShardReader::line_name(const char* at) {
  return fmt::format("{}:{}", name_, row > 0 ? row : line_of(at));
}

std::string ShardReader::place_of(const char* at) {
  if (row > 0) return fmt::format("{}, row {}", name_, row);
  if (!is_text_) return fmt::format("{} at byte {}", name_, offset_of(at));
  return counted_to_ < offset() ? fmt::format("{}:byte {}", name_, offset_of(at)) : line_name(at);
}

void ShardReader::place_exception(const char* at) {
  try {
    throw;
  } catch (const BadRecord& bad) {
    reject(at, bad.what());
  } catch (const Error&) {
    throw;
  } catch (const std::bad_alloc&) {
    throw;
  } catch (const std::exception& error) {  // an UnskippableRecord, or whatever a mapper threw
    if (!is_stopped_) throw Error(place_of(at) + ": " + error.what());
  }
}

void ShardReader::reject(const char* at, std::string_view reason) {
  if (before_release) before_release();
  owner_.reject([&] { return fmt::format("{}: {}", place_of(at), reason); });
}

}  // namespace rankfold::detail
