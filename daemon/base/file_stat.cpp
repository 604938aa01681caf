#include "base/file_stat.h"

#include "common/util/paths.h"

#include <fcntl.h>
#include <sys/stat.h>

#include <thread>

namespace nvcc_lite {
namespace {

FileTime to_time(const timespec& time) {
  return std::chrono::seconds(time.tv_sec) + FileTime(time.tv_nsec);
}

FileStat stat_with(int folder, const char* path, int flags) {
  struct stat status {};
  return fstatat(folder, path, &status, flags) == 0 ? FileStat::from(status) : FileStat();
}

} // namespace

FileTime file_clock() {
  timespec now{};
  clock_gettime(CLOCK_REALTIME_COARSE, &now);
  return to_time(now);
}

FileTime next_file_tick() {
  const FileTime now = std::chrono::system_clock::now().time_since_epoch();
  // The bound is for a clock that is set back meanwhile.
  for (int tries = 0; file_clock() <= now && tries < 50; ++tries) {
    std::this_thread::sleep_for(std::chrono::microseconds(500));
  }
  return file_clock();
}

FileStat FileStat::from(const struct stat& status) {
  const Kind kind = S_ISREG(status.st_mode)   ? Kind::file
                    : S_ISDIR(status.st_mode) ? Kind::folder
                    : S_ISLNK(status.st_mode) ? Kind::link
                    : status.st_mode != 0     ? Kind::other
                                              : Kind::absent;
  return {kind,           (status.st_mode & 0111) != 0, status.st_dev,          status.st_ino,
          status.st_size, to_time(status.st_mtim),      to_time(status.st_ctim)};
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
  // Whole seconds are the mark of a file system that keeps nothing finer.
  const bool coarse = changed % std::chrono::seconds(1) == FileTime::zero();
  return changed + std::chrono::seconds(coarse ? 2 : 0) < time;
}

bool FileStat::same_as(const FileStat& other) const {
  return kind == Kind::folder ? other.kind == kind && other.device == device && other.inode == inode
                              : *this == other;
}

} // namespace nvcc_lite
