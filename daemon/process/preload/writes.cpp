// The watching library's hooks for the calls that open, write or otherwise change a file.
//
// Under `changes_variable` they also note what a file holds when its writer closes it, and whether
// any write failed: ptxas, for one, exits with 0 on a full disk. They keep no state, so a
// descriptor may be duplicated or inherited.
#include "writes.h"

#include "hooks.h"
#include "notes.h"

#define XXH_INLINE_ALL
#define XXH_NO_XXH3
#include <stdio_ext.h>
#include <sys/syscall.h>
#include <xxhash.h>

// glibc's list of the open streams.
extern "C" [[gnu::weak]] std::FILE* newest_stream __asm__("_IO_list_all");

namespace nvcc_lite::watch_log {
namespace {

using namespace hooks;

constexpr Word default_mode = 0666;
// An output above this that is never closed stays unknown, and nothing is stored.
constexpr int descriptors_checked_at_exit = 64;

bool follows_changes() {
  return find_variable(changes_variable) != nullptr;
}

int as_int(Word word) {
  return static_cast<int>(word);
}

void note_failed_write() {
  if (Header* header = follows_changes() ? shared_log() : nullptr) {
    header->write_failed = true;
  }
}

void check_write(bool failed) {
  if (failed && errno != EINTR && errno != EAGAIN && errno != EPIPE) {
    note_failed_write();
  }
}

void note_descriptor(Use use, int fd, const char* path, int folder = AT_FDCWD) {
  const SavedErrno saved;
  if (struct stat status{}; follows_changes() && syscall(SYS_fstat, fd, &status) == 0) {
    note_file(use, path, folder, status);
  }
}

void note_mode_set(int fd) {
  note_descriptor(Use::mode_set, fd, program_invocation_short_name);
}

Use use_of(Word flags) {
  if ((flags & O_PATH) != 0) {
    return Use::status;
  }
  if ((flags & O_CREAT) != 0 && (flags & (O_TRUNC | O_EXCL)) != 0) {
    return Use::write;
  }
  if ((flags & O_APPEND) != 0 && (flags & O_ACCMODE) != O_RDONLY) {
    return Use::append;
  }
  return (flags & (O_ACCMODE | O_CREAT | O_TRUNC)) == O_RDONLY ? Use::read : Use::update;
}

struct Opening {
  Word path;
  Word flags;
  Word mode = default_mode;
  Word folder = AT_FDCWD;

  void before() const { note(use_of(flags), text(path), as_int(folder)); }

  void after(int fd) const {
    if (fd >= 0 && use_of(flags) == Use::write) {
      note_descriptor((flags & O_EXCL) != 0 ? Use::created : Use::emptied, fd, text(path),
                      as_int(folder));
      if ((mode & ALLPERMS) != default_mode) {
        note_mode_set(fd);
      }
    }
  }
};

Word flags_of(Word stream_mode) {
  const char* letters = text(stream_mode);
  const auto has = [&](char letter) {
    return std::memchr(letters, letter, std::strcspn(letters, ",")) != nullptr;
  };
  if (letters[0] == 'a') {
    return O_WRONLY | O_CREAT | O_APPEND;
  }
  if (letters[0] == 'w') {
    return O_WRONLY | O_CREAT | (has('x') ? O_EXCL : O_TRUNC);
  }
  return has('+') ? O_RDWR : O_RDONLY;
}

std::FILE* stream_of(Word word) {
  return reinterpret_cast<std::FILE*>(text(word));
}

int descriptor_of(Word stream) {
  const SavedErrno saved;
  return stream == 0 ? -1 : fileno(stream_of(stream));
}

// The descriptor itself may not be open for reading.
std::uint64_t checksum_of(int fd) {
  std::array<char, 8192> buffer; // Filled before each use.
  std::snprintf(buffer.data(), buffer.size(), "/proc/self/fd/%d", fd);
  const long reader = syscall(SYS_openat, AT_FDCWD, buffer.data(), O_RDONLY | O_CLOEXEC);
  XXH64_state_t state;
  XXH64_reset(&state, 0);
  long count = 0;
  while ((count = syscall(SYS_read, reader, buffer.data(), buffer.size())) > 0) {
    XXH64_update(&state, buffer.data(), count);
  }
  syscall(SYS_close, reader);
  return count == 0 ? XXH64_digest(&state) : 0;
}

// Returns whether the descriptor is that of an output.
bool note_closing(int fd) {
  const SavedErrno saved;
  const long flags = follows_changes() ? syscall(SYS_fcntl, fd, F_GETFL) : -1;
  struct stat status {};
  if (flags < 0 || (flags & O_ACCMODE) == O_RDONLY || syscall(SYS_fstat, fd, &status) != 0 ||
      !S_ISREG(status.st_mode) || status.st_nlink == 0) {
    return false;
  }
  // Who only writes ends at the file's end. Bytes beyond that are another program's.
  const bool is_own =
      (flags & O_ACCMODE) == O_RDWR || syscall(SYS_lseek, fd, 0, SEEK_CUR) == status.st_size;
  note_file(Use::closed, program_invocation_short_name, AT_FDCWD, status,
            is_own ? checksum_of(fd) : 0);
  return true;
}

// A stream's own writes pass through no hook, but it remembers that one has failed.
void flush(std::FILE* stream) {
  const SavedErrno saved;
  if (__fwritable(stream) != 0 &&
      ((__fpending(stream) > 0 && fflush_unlocked(stream) != 0) || ferror_unlocked(stream) != 0)) {
    note_failed_write();
  }
}

bool note_closing_stream(Word stream) {
  if (stream == 0 || !follows_changes()) {
    return false;
  }
  flush(stream_of(stream));
  return note_closing(descriptor_of(stream));
}

void note_change(Use use, Word path, Word folder = AT_FDCWD) {
  if (follows_changes()) {
    note(use, text(path), as_int(folder));
  }
}

void before_rename(Word from, Word to, Word from_folder = AT_FDCWD, Word to_folder = AT_FDCWD) {
  note_change(Use::moved_from, from, from_folder);
  note(Use::write, text(to), as_int(to_folder));
}

// A folder that is there already is an input: without it, the call would have made one.
void after_mkdir(Word result, Word path, Word folder = AT_FDCWD) {
  note_change(as_int(result) == 0 ? Use::altered : Use::status, path, folder);
}

} // namespace

void flush_streams() {
  if (&newest_stream != nullptr && follows_changes()) {
    for (std::FILE* stream = newest_stream; stream != nullptr; stream = stream->_chain) {
      flush(stream);
    }
  }
}

void note_open_outputs() {
  for (int fd = 0; fd < descriptors_checked_at_exit && follows_changes(); ++fd) {
    note_closing(fd);
  }
}

#define HOOK_OPEN(name, ...)                                                                       \
  HOOK_AROUND(name, const Opening opening({__VA_ARGS__});                                          \
              opening.before(), opening.after(as_int(result)))
#define HOOK_STREAM(name, earlier)                                                                 \
  HOOK_AROUND(name, note_closing_stream(earlier); const Opening opening({a[0], flags_of(a[1])});   \
              opening.before(), opening.after(descriptor_of(result)))
#define HOOK_TEMPORARY(name)                                                                       \
  HOOK_AROUND(name, , Opening({a[0], O_RDWR | O_CREAT | O_EXCL, 0600}).after(as_int(result)))
#define HOOK_WRITE(name) HOOK_AROUND(name, , check_write(result < 0))
#define HOOK_STATUS(name) HOOK_AROUND(name, , check_write(as_int(result) < 0))
#define HOOK_ALTER(name, ...) HOOK_AROUND(name, note_change(Use::altered, __VA_ARGS__), )
#define AND_64(hook, name, ...)                                                                    \
  hook(name __VA_OPT__(, ) __VA_ARGS__) hook(name##64 __VA_OPT__(, ) __VA_ARGS__)

// clang-format off
AND_64(HOOK_OPEN, open, a[0], a[1], a[2])
AND_64(HOOK_OPEN, openat, a[1], a[2], a[3], a[0])
HOOK_OPEN(__open_2, a[0], a[1])
HOOK_OPEN(__open64_2, a[0], a[1])
HOOK_OPEN(__openat_2, a[1], a[2], default_mode, a[0])
HOOK_OPEN(__openat64_2, a[1], a[2], default_mode, a[0])
AND_64(HOOK_OPEN, creat, a[0], O_WRONLY | O_CREAT | O_TRUNC, a[1])
AND_64(HOOK_STREAM, fopen, 0)
AND_64(HOOK_STREAM, freopen, a[2])
AND_64(HOOK_TEMPORARY, mkstemp)
AND_64(HOOK_TEMPORARY, mkstemps)
AND_64(HOOK_TEMPORARY, mkostemp)
AND_64(HOOK_TEMPORARY, mkostemps)
HOOK_AROUND(fdopen, , check_write(result == 0))
HOOK_WRITE(write)
HOOK_WRITE(writev)
AND_64(HOOK_WRITE, pwrite)
AND_64(HOOK_WRITE, pwritev)
AND_64(HOOK_STATUS, ftruncate)
HOOK_AROUND(close, const bool is_output = note_closing(as_int(a[0])), check_write(is_output && as_int(result) != 0))
HOOK_AROUND(fclose, const bool is_output = note_closing_stream(a[0]), check_write(is_output && as_int(result) != 0))
HOOK_AROUND(fchmod, note_mode_set(as_int(a[0])), )
HOOK_AROUND(rename, before_rename(a[0], a[1]), note_change(Use::moved_to, a[1]))
HOOK_AROUND(renameat, before_rename(a[1], a[3], a[0], a[2]), note_change(Use::moved_to, a[3], a[2]))
HOOK_AROUND(renameat2, before_rename(a[1], a[3], a[0], a[2]), note_change(as_int(a[4]) == 0 ? Use::moved_to : Use::altered, a[3], a[2]))
HOOK_AROUND(unlink, note(Use::remove, text(a[0])), )
HOOK_AROUND(remove, note(Use::remove, text(a[0])), )
HOOK_AROUND(unlinkat, note(Use::remove, text(a[1]), as_int(a[0])), )
HOOK_AROUND(mkdir, , after_mkdir(result, a[0]))
HOOK_AROUND(mkdirat, , after_mkdir(result, a[1], a[0]))
HOOK_AROUND(mkdtemp, , note_change(Use::altered, result))
HOOK_ALTER(rmdir, a[0])
HOOK_ALTER(link, a[1])
HOOK_ALTER(linkat, a[3], a[2])
HOOK_ALTER(symlink, a[1])
HOOK_ALTER(symlinkat, a[2], a[1])
HOOK_ALTER(mkfifo, a[0])
HOOK_ALTER(chmod, a[0])
HOOK_ALTER(fchmodat, a[1], a[0])
HOOK_ALTER(chown, a[0])
HOOK_ALTER(fchownat, a[1], a[0])
AND_64(HOOK_ALTER, truncate, a[0])
HOOK_ALTER(utime, a[0])
HOOK_ALTER(utimes, a[0])
HOOK_ALTER(utimensat, a[1], a[0])
// clang-format on

} // namespace nvcc_lite::watch_log
