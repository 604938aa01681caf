#include "base/file_stat.h"

#include "common/util/paths.h"

#include <fcntl.h>
#include <sys/stat.h>

namespace nvcc_lite {
namespace {

FileStat::Kind kind_of(mode_t mode) {
  if (S_ISREG(mode)) {
    return FileStat::Kind::file;
  }
  if (S_ISDIR(mode)) {
    return FileStat::Kind::folder;
  }
  if (S_ISLNK(mode)) {
    return FileStat::Kind::link;
  }
  return mode == 0 ? FileStat::Kind::absent : FileStat::Kind::other;
}

FileStat stat_with(int folder, const char* path, int flags) {
  struct stat status {};
  return fstatat(folder, path, &status, flags) == 0 ? FileStat::from(status) : FileStat();
}

} // namespace

FileStat FileStat::from(const struct stat& status) {
  return {.kind = kind_of(status.st_mode),
          .executable = (status.st_mode & 0111) != 0,
          .device = status.st_dev,
          .inode = status.st_ino,
          .size = status.st_size,
          .modified = to_file_time(status.st_mtim),
          .changed = to_file_time(status.st_ctim)};
}

FileStat FileStat::of(const std::string& path) {
  return stat_with(AT_FDCWD, path.c_str(), 0);
}

FileStat FileStat::of_link(const std::string& path) {
  return stat_with(AT_FDCWD, path.c_str(), AT_SYMLINK_NOFOLLOW);
}

FileStat NearbyStats::of(const std::string& path, int flags) {
  if (folder_of(path) != folder_) {
    folder_ = folder_of(path);
    opened_ = UniqueFd(open(folder_.c_str(), O_PATH | O_DIRECTORY | O_CLOEXEC));
  }
  return opened_ ? stat_with(opened_.get(), &path[folder_.size()], flags)
                 : stat_with(AT_FDCWD, path.c_str(), flags);
}

bool FileStat::older_than(FileTime time) const {
  // A time in whole seconds suggests a file system that keeps nothing finer. FAT keeps two.
  const bool coarse = changed % std::chrono::seconds(1) == FileTime::zero();
  return changed + std::chrono::seconds(coarse ? 2 : 0) < time;
}

bool FileStat::same_as(const FileStat& other) const {
  return kind == Kind::folder ? other.kind == kind && other.device == device && other.inode == inode
                              : *this == other;
}

} // namespace nvcc_lite
