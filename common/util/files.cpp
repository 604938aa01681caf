#include "common/util/files.h"

#include "common/util/paths.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/random.h>
#include <sys/stat.h>

#include <cerrno>
#include <cstdint>
#include <cstdio>
#include <system_error>

namespace nvcc_lite {
namespace {

UniqueFd lock_with(const std::string& path, int operation) {
  // Read access is enough to lock, so users who share a folder can use each other's lock files.
  UniqueFd fd = open_file(path, O_RDONLY | O_CREAT);
  while (flock(fd.get(), operation) != 0) {
    if (errno == EWOULDBLOCK) {
      return {};
    }
    if (errno == EBADF && (fcntl(fd.get(), F_GETFL) & O_ACCMODE) == O_RDONLY) {
      fd = open_file(path, O_RDWR); // NFS locks only what is open for writing.
    } else if (errno != EINTR) {
      throw_errno(path);
    }
  }
  return fd;
}

} // namespace

void throw_errno(const std::string& what) {
  throw std::system_error(errno, std::generic_category(), what);
}

UniqueFd open_file(const std::string& path, int flags, mode_t mode) {
  UniqueFd fd(open(path.c_str(), flags | O_CLOEXEC, mode));
  if (!fd) {
    throw_errno(path);
  }
  return fd;
}

void write_all(int fd, std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t written = write(fd, bytes.data(), bytes.size());
    if (written < 0 && errno != EINTR) {
      throw_errno("write");
    }
    bytes.remove_prefix(written < 0 ? 0 : written);
  }
}

std::string read_all(int fd, std::size_t limit) {
  struct stat status {};
  const std::size_t expected = fstat(fd, &status) == 0 ? status.st_size : 0;
  std::string bytes(expected > limit ? 0 : expected + 1, '\0');
  for (std::size_t size = 0; expected <= limit && size <= limit;) {
    if (size == bytes.size()) {
      bytes.resize(size * 2 + 4096);
    }
    const ssize_t count = read(fd, &bytes[size], bytes.size() - size);
    if (count == 0) {
      bytes.resize(size);
      return bytes;
    }
    if (count < 0 && errno != EINTR) {
      throw_errno("read");
    }
    size += count < 0 ? 0 : count;
  }
  throw std::system_error(std::make_error_code(std::errc::file_too_large));
}

std::optional<std::string> read_file(const std::string& path, std::size_t limit) {
  // O_NONBLOCK keeps a named pipe from hanging the reader.
  const UniqueFd fd(open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK));
  if (!fd) {
    if (errno == ENOENT || errno == ENOTDIR) {
      return std::nullopt;
    }
    throw_errno(path);
  }
  try {
    return read_all(fd.get(), limit);
  } catch (const std::system_error& error) {
    throw std::system_error(error.code(), path);
  }
}

void write_file(const std::string& path, std::string_view bytes) {
  write_all(open_file(path, O_WRONLY | O_CREAT | O_TRUNC).get(), bytes);
}

void replace_file(const std::string& path, std::string_view bytes, std::optional<mode_t> mode) {
  // Process ids repeat between containers that share a folder, so the name is random.
  std::uint64_t random = 0;
  if (getrandom(&random, sizeof random, 0) < 0) {
    throw_errno("getrandom");
  }
  const std::string temporary = std::string(folder_of(path)) + ".tmp-" + std::to_string(random);
  try {
    UniqueFd fd = open_file(temporary, O_WRONLY | O_CREAT | O_EXCL, mode.value_or(0666));
    write_all(fd.get(), bytes);
    if ((mode && fchmod(fd.get(), *mode) != 0) || close(fd.release()) != 0 ||
        rename(temporary.c_str(), path.c_str()) != 0) {
      throw_errno(path);
    }
  } catch (const std::system_error& error) {
    unlink(temporary.c_str());
    throw std::system_error(error.code(), path);
  }
}

void make_folders(const std::string& path, std::optional<mode_t> mode) {
  if (access(path.c_str(), F_OK) == 0) {
    return;
  }
  if (const std::size_t slash = path.rfind('/'); slash != 0 && slash != std::string::npos) {
    make_folders(path.substr(0, slash), mode);
  }
  if (mkdir(path.c_str(), 0777) != 0) {
    if (errno != EEXIST) {
      throw_errno(path);
    }
  } else if (struct stat status{}; mode && stat(path.c_str(), &status) == 0) {
    chmod(path.c_str(), *mode | (status.st_mode & S_ISGID));
  }
}

bool is_regular_file(const std::string& path) {
  struct stat status {};
  return stat(path.c_str(), &status) == 0 && S_ISREG(status.st_mode);
}

UniqueFd lock_file(const std::string& path) {
  return lock_with(path, LOCK_EX);
}

UniqueFd try_lock_file(const std::string& path) {
  return lock_with(path, LOCK_EX | LOCK_NB);
}

} // namespace nvcc_lite
