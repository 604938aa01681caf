// Writes the log, from inside a watched tool. Nothing here allocates, or changes errno.
#pragma once

#include "../watch_log.h"

#include <fcntl.h>

#pragma GCC visibility push(hidden)
namespace nvcc_lite::watch_log {

// Null if this program is not watched.
Header* shared_log();

// Notes a path with what is there now, and returns the mode of that.
unsigned note(Use use, const char* path, int folder = AT_FDCWD);

// The same for a file whose status is known.
void note_file(Use use, const char* path, int folder, const struct stat& status,
               std::uint64_t checksum = 0);

} // namespace nvcc_lite::watch_log
#pragma GCC visibility pop
