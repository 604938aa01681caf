// Reading, writing and locking whole files. Failures are std::system_error naming the path.
#pragma once

#include "common/util/unique_fd.h"

#include <sys/types.h>

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

namespace nvcc_lite {

inline constexpr std::size_t max_file_bytes = std::size_t{2} << 30;

[[noreturn]] void throw_errno(const std::string& what);

UniqueFd open_file(const std::string& path, int flags, mode_t mode = 0666);
void write_all(int fd, std::string_view bytes);
std::string read_all(int fd, std::size_t limit = max_file_bytes);

// Returns nothing if the file is absent; a file past `limit` is an error.
std::optional<std::string> read_file(const std::string& path, std::size_t limit = max_file_bytes);
void write_file(const std::string& path, std::string_view bytes);

// Writes beside `path` and renames, so that no reader sees a part. `mode` overrides the umask.
void replace_file(const std::string& path, std::string_view bytes,
                  std::optional<mode_t> mode = std::nullopt);

// Makes the folder and its parents. `mode` overrides the umask for those that it makes.
void make_folders(const std::string& path, std::optional<mode_t> mode = std::nullopt);

bool is_regular_file(const std::string& path);

// An exclusive lock, held until the descriptor is closed or its process dies.
UniqueFd lock_file(const std::string& path);
UniqueFd try_lock_file(const std::string& path);

} // namespace nvcc_lite
