#include "notes.h"

#include "hooks.h"

#include <sys/mman.h>
#include <sys/syscall.h>

namespace nvcc_lite::watch_log {
namespace {

using hooks::Path;

Header* open_log() {
  const hooks::SavedErrno saved;
  const char* path = hooks::find_variable(variable);
  const long fd = path == nullptr ? -1 : syscall(SYS_openat, AT_FDCWD, path, O_RDWR | O_CLOEXEC);
  // Not through the hook, which needs dlsym: an allocator may be calling getenv as it starts.
  const long mapped =
      syscall(SYS_mmap, nullptr, capacity, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
  syscall(SYS_close, fd);
  return mapped == -1 ? nullptr : reinterpret_cast<Header*>(hooks::text(mapped));
}

long name_of_folder(int folder, Path& name) {
  if (folder == AT_FDCWD) {
    return syscall(SYS_getcwd, name.data(), name.size()) - 1;
  }
  std::array<char, 32> link{};
  std::snprintf(link.data(), link.size(), "/proc/self/fd/%d", folder);
  return syscall(SYS_readlinkat, AT_FDCWD, link.data(), name.data(), name.size());
}

struct stat status_of(Use use, const char* path, int folder) {
  struct stat status {};
  if (use < Use::variable && path != nullptr) {
    syscall(SYS_newfstatat, folder, path, &status, use == Use::link ? AT_SYMLINK_NOFOLLOW : 0);
  }
  return status;
}

// A file that was written just before the compile could be written again unnoticed:
//   1. The build writes config.h, which gets the time T, and starts the compile.
//   2. The tool reads it.
//   3. It is written again before the clock has ticked, and keeps the time T.
// The clock is asked last, since another preloaded library may fake it.
bool may_change_unnoticed(const struct stat& status, const Header& header) {
  constexpr std::chrono::milliseconds longest_lag{50};
  const FileTime written = to_file_time(status.st_ctim);
  return written < header.begun && written > header.begun - longest_lag && file_clock() <= written;
}

} // namespace

// Another library's constructor may call a hook before this one's has run.
Header* shared_log() {
  static std::atomic<Header*> header;
  if (header == nullptr) {
    header = open_log();
  }
  return header;
}

unsigned note(Use use, const char* path, int folder) {
  const hooks::SavedErrno saved;
  struct stat status = status_of(use, path, folder);
  if (const Header* header = shared_log();
      use == Use::read && header != nullptr && may_change_unnoticed(status, *header)) {
    wait_for_file_clock(header->begun);
    status = status_of(use, path, folder);
  }
  note_file(use, path, folder, status);
  return status.st_mode;
}

void note_file(Use use, const char* path, int folder, const struct stat& status,
               std::uint64_t checksum) {
  const hooks::SavedErrno saved;
  Header* header = shared_log();
  if (header == nullptr || path == nullptr || path[0] == '\0') {
    return;
  }
  constexpr std::size_t here = sizeof "/proc/self/cwd/" - 1;
  path += std::strncmp(path, "/proc/self/cwd/", here) == 0 ? here : 0;
  Path base; // Filled only for a relative path.
  const bool is_relative = use < Use::variable && path[0] != '/';
  const long base_length = is_relative ? name_of_folder(folder, base) : 0;
  const Entry entry{use,
                    static_cast<std::uint16_t>(base_length),
                    static_cast<std::uint16_t>(strnlen(path, PATH_MAX)),
                    status.st_mode,
                    status.st_dev,
                    status.st_ino,
                    status.st_size,
                    status.st_mtim,
                    status.st_ctim,
                    checksum};
  const std::uint64_t at = sizeof(Header) + header->used.fetch_add(entry.length());
  if (base_length < 0 || at + entry.length() > capacity) {
    header->blind = true;
    return;
  }
  char* place = reinterpret_cast<char*>(header) + at;
  std::memcpy(place, &entry, sizeof entry);
  std::memcpy(place + sizeof entry, base.data(), entry.folder_length);
  std::memcpy(place + sizeof entry + entry.folder_length, path, entry.path_length);
}

} // namespace nvcc_lite::watch_log
