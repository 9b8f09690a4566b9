// Streams the members of zip and tar archives through libarchive, without writing any to disk.

#include "rankfold/compress/archive_reader.h"

#include <archive.h>
#include <archive_entry.h>

#include <cstdio>

#include "rankfold/base/public/sizes.h"
#include "rankfold/base/public/strings.h"
#include "rankfold/compress/codec.h"

namespace rankfold::detail {
namespace {

using namespace std::string_view_literals;

// What libarchive holds for each entry of a zip's directory, which it reads whole at the start.
constexpr std::size_t bytes_per_zip_member = 160;

bool is_zip(std::string_view head) {
  return head.starts_with("PK\3\4") || head.starts_with("PK\5\6");
}

std::string text_or_empty(const char* text) { return text == nullptr ? "" : text; }

}  // namespace

bool is_archive(std::string_view head) {
  const std::string_view magic = head.size() > 257 ? head.substr(257) : "";
  return is_zip(head) || magic.starts_with("ustar\0"sv) || magic.starts_with("ustar  \0"sv);
}

// Compression around a tar is left to our own decoders: libarchive does not verify gzip's CRC.
ArchiveReader::ArchiveReader(BufferedReader& in, std::string name, std::size_t memory_limit)
    : in_(in),
      name_(std::move(name)),
      most_members_(memory_limit / bytes_per_zip_member),
      zip_(is_zip(in.peek(4))),
      archive_(archive_read_new(), archive_read_free) {
  if (!archive_) throw std::bad_alloc();
  archive_read_set_callback_data(archive_.get(), this);
  archive_read_set_read_callback(archive_.get(),
                                 [](archive*, void* data, const void** bytes) -> la_ssize_t {
                                   auto& self = *static_cast<ArchiveReader*>(data);
                                   try {
                                     if (self.in_.view().empty()) self.in_.fill();
                                     if (self.reading_directory_)
                                       self.count_members(self.in_.view());
                                   } catch (...) {
                                     self.source_error_ = std::current_exception();
                                     return ARCHIVE_FATAL;
                                   }
                                   const std::string_view view = self.in_.view();
                                   self.in_.consume(view.size());
                                   *bytes = view.data();
                                   return static_cast<la_ssize_t>(view.size());
                                 });
  if (!zip_) {
    archive_read_support_format_tar(archive_.get());
  } else if (in.file() == nullptr) {
    archive_read_support_format_zip_streamable(archive_.get());
  } else {
    archive_read_support_format_zip_seekable(archive_.get());
    archive_read_set_seek_callback(
        archive_.get(), [](archive*, void* data, la_int64_t by, int whence) {
          BufferedReader& reader = static_cast<ArchiveReader*>(data)->in_;
          std::uint64_t from = whence == SEEK_CUR ? reader.offset() : 0;
          if (whence == SEEK_END) from = reader.file()->size();
          reader.seek(from + static_cast<std::uint64_t>(by));
          return static_cast<la_int64_t>(reader.offset());
        });
  }
  if (archive_read_open1(archive_.get()) != ARCHIVE_OK) fail();
  reading_directory_ = zip_ && in.file() != nullptr;
}

void ArchiveReader::count_members(std::string_view directory) {
  constexpr std::string_view mark = "PK\1\2";
  for (std::size_t at = directory.find(mark); at != npos; at = directory.find(mark, at + 1))
    ++members_;
  if (members_ > most_members_) {
    throw Error(name_ + " has more than " + show_count(most_members_, "member") +
                "; a larger --memory raises that limit, and a tar archive has none");
  }
}

std::optional<ArchiveReader::Member> ArchiveReader::next() {
  archive_entry* entry = nullptr;
  const int code = archive_read_next_header(archive_.get(), &entry);
  reading_directory_ = false;
  if (source_error_) fail();
  if (code == ARCHIVE_EOF) {
    check_end();
    return std::nullopt;
  }
  if (code != ARCHIVE_OK && code != ARCHIVE_WARN) fail();  // a warning is about the name's encoding
  Member member{text_or_empty(archive_entry_pathname(entry)), Kind::other, ""};
  if (archive_entry_is_encrypted(entry) != 0) throw Error(name_ + " is encrypted");
  if (archive_entry_hardlink(entry) != nullptr) {
    member.kind = Kind::hard_link;
    member.link_target = archive_entry_hardlink(entry);
  } else if (archive_entry_filetype(entry) == AE_IFLNK) {
    member.kind = Kind::symbolic_link;
    member.link_target = text_or_empty(archive_entry_symlink(entry));
  } else if (archive_entry_filetype(entry) == AE_IFREG) {
    member.kind = Kind::file;
  } else if (archive_entry_filetype(entry) == AE_IFDIR) {
    member.kind = Kind::directory;
  }
  return member;
}

// libarchive takes a tar that is cut between two members for a whole one.
void ArchiveReader::check_end() {
  if (!zip_ &&
      archive_filter_bytes(archive_.get(), 0) == archive_read_header_position(archive_.get())) {
    throw DamagedData(name_, "the archive has no end mark");
  }
  // Reading on lets a decompressor reach its checksum.
  for (bool more = !zip_; more; more = in_.fill()) in_.consume(in_.view().size());
}

std::size_t ArchiveReader::read(std::span<char> to) {
  const la_ssize_t count = archive_read_data(archive_.get(), to.data(), to.size());
  if (count < 0) fail();
  return static_cast<std::size_t>(count);
}

void ArchiveReader::fail() const {
  if (source_error_) std::rethrow_exception(source_error_);
  const std::string reason = text_or_empty(archive_error_string(archive_.get()));
  throw DamagedData(name_,
                    reason.empty() ? "invalid archive" : reason.substr(0, reason.find('\n')));
}

}  // namespace rankfold::detail
