// The log that the watching library writes and the daemon reads: a file in shared memory.
//
//   log    := Header { Entry folder path padding }
//
// `folder` is what a relative path starts from. Each writer reserves its bytes by adding to `used`.
#pragma once

#include <sys/stat.h>

#include "../base/file_clock.h"

#include <atomic>
#include <cstdint>

namespace nvcc_lite::watch_log {

inline constexpr const char* variable = "NVCC_LITE_WATCH_LOG";
// If this is set too, the log also tells what became of each file that was written.
inline constexpr const char* changes_variable = "NVCC_LITE_WATCH_CHANGES";
inline constexpr std::size_t capacity = 64 << 20;

// The order matters: from `run` to `load` a use reads the contents, and from `variable` on the path
// is no file.
enum class Use : std::uint8_t {
  read,
  status,
  link,    // A look that does not follow the last link.
  resolve, // realpath
  run,     // A program is about to be started.
  started, // It has started, and is being watched.
  load,    // A shared library.
  plugin,  // One that was loaded after the start. It is noted as a load too.
  write,   // It is about to be emptied or replaced.
  update,  // It is about to be opened for writing, and keeps what it holds.
  append,
  remove,
  // These five, `closed` and `mode_set` are noted only under `changes_variable`.
  emptied,    // It has been opened for writing, and holds nothing.
  created,    // The same, by an open that would have failed had the file been there.
  moved_from, // Just before a rename.
  moved_to,   // Just after it.
  altered,    // It was made or changed in any other way, as by mkdir, symlink or chmod.
  variable,   // The path is the name of one that was asked for.
  clock,      // The path is the name of a program that asked for the local time.
  closed,     // A program is done with a file that it wrote. The path is the program's name.
  mode_set, // The same path. The program has chosen the file's mode, and not left it to the umask.
};

struct Header {
  FileTime begun; // The true time at which the daemon made the log.
  std::atomic<std::uint64_t> used;
  std::atomic<std::int32_t> unaccounted; // Programs that were started, less those that reported.
  std::atomic<bool> blind;               // Something was done that the log cannot show.
  std::atomic<bool> write_failed;
};

struct Entry {
  Use use;
  std::uint16_t folder_length;
  std::uint16_t path_length;
  std::uint32_t mode; // 0 if nothing was there.
  std::uint64_t device;
  std::uint64_t inode;
  std::int64_t size;
  timespec modified;
  timespec changed;
  std::uint64_t checksum; // With `closed`: the XXH64 of the file, or 0 if that is not known.

  std::size_t length() const { return (sizeof(Entry) + folder_length + path_length + 7) / 8 * 8; }
};

} // namespace nvcc_lite::watch_log
