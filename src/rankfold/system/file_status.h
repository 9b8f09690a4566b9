#pragma once

// What is on disk now. An NFS client remembers names, their absence and sizes for up to a minute,
// so plain stat() may not show what another host has done.

#include <sys/types.h>

#include <cstdint>
#include <optional>
#include <string>

#include "rankfold/system/file.h"

namespace rankfold::detail {

struct FileStatus {
  mode_t mode;
  std::uint64_t bytes;
  std::int64_t modified_ns;
  std::uint64_t inode;
  dev_t device;
};

// Follows links. If it returns nothing, errno says why.
std::optional<FileStatus> fresh_status(const std::string& path);
FileStatus fresh_status(const File& file);

// Makes this host look up every name in `path` afresh, if its directory has changed.
void refresh_names(const std::string& path);

}  // namespace rankfold::detail
