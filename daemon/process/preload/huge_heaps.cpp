// The library that asks for huge pages where a tool maps its heap by itself, so that glibc's
// tunable does not reach it: cicc has an allocator of its own, and gcc a garbage collector.
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cerrno>
#include <cstddef>

extern "C" long hook_mmap(void*, std::size_t, int, int, int, off_t) __asm__("mmap");
long hook_mmap(void* address, std::size_t length, int protection, int flags, int fd, off_t offset) {
  constexpr std::size_t huge_page = 2 << 20;
  const long mapped = syscall(SYS_mmap, address, length, protection, flags, fd, offset);
  if (mapped != -1 && length >= huge_page && (flags & MAP_ANONYMOUS) != 0) {
    const int error = errno;
    syscall(SYS_madvise, mapped, length, MADV_HUGEPAGE);
    errno = error;
  }
  return mapped;
}

extern "C" [[gnu::alias("mmap")]] long hook_mmap64(void*, std::size_t, int, int, int,
                                                   off_t) __asm__("mmap64");
