// What the file system says of a path.
#pragma once

#include "base/file_clock.h"
#include "common/util/unique_fd.h"

#include <sys/stat.h>

#include <cstdint>
#include <string>

namespace nvcc_lite {

struct FileStat {
  enum class Kind : std::uint8_t { absent, file, folder, link, other };

  Kind kind = Kind::absent;
  bool executable = false;
  std::uint64_t device = 0;
  std::uint64_t inode = 0;
  std::int64_t size = 0;
  FileTime modified{};
  FileTime changed{};

  static FileStat from(const struct stat& status);
  static FileStat of(const std::string& path);
  static FileStat of_link(const std::string& path);

  bool older_than(FileTime time) const;
  // Equality, except that a folder stays the same one while files come and go in it.
  bool same_as(const FileStat& other) const;
  bool operator==(const FileStat&) const = default;
};

// Walks a folder's path once for a run of files in it. Most of a stat's cost is in that walk.
class NearbyStats {
public:
  FileStat of(const std::string& path, int flags = 0); // The flags are fstatat's.

private:
  std::string folder_;
  UniqueFd opened_;
};

} // namespace nvcc_lite
