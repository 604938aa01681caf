// The log that the watching library writes and the daemon reads: a file in shared memory.
//
//   log    := Header { Entry folder path padding }
//
// `folder` is what a relative path starts from. Each writer reserves its bytes by adding to `used`.
#pragma once

#include <sys/stat.h>

#include <atomic>
#include <cstdint>

namespace nvcc_lite::watch_log {

inline constexpr const char* variable = "NVCC_LITE_WATCH_LOG";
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
  write,
  append,
  remove,
  variable, // The path is the name of one that was asked for.
  clock,    // The path is the name of a program that asked for the local time.
};

struct Header {
  std::atomic<std::uint64_t> used;
  std::atomic<std::int32_t> unaccounted; // Programs that were started, less those that reported.
  std::atomic<bool> blind;               // Something was done that the log cannot show.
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

  std::size_t length() const { return (sizeof(Entry) + folder_length + path_length + 7) / 8 * 8; }
};

} // namespace nvcc_lite::watch_log
