// Short cut: the tools keep their heaps in transparent huge pages.
//
// A front end builds hundreds of megabytes of small nodes, and then walks them. With pages of 4 kB,
// a quarter of its time goes into page faults and into translating addresses. Many systems give
// huge pages only to a program that asks. glibc's malloc asks if a tunable says so, and the
// preloaded libraries then do the same for the allocators that map memory themselves.
//
// Nothing here allocates, so those libraries can use it.
#pragma once

#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cstddef>
#include <cstdint>

namespace nvcc_lite::huge_pages {

inline constexpr std::size_t page_bytes = 2 << 20;
inline constexpr const char* variable = "GLIBC_TUNABLES";
inline constexpr const char* tunable = "glibc.malloc.hugetlb=1"; // Before 2.35, glibc ignores it.

inline std::uintptr_t round_down(std::uintptr_t address) {
  return address / page_bytes * page_bytes;
}

inline std::uintptr_t round_up(std::uintptr_t address) {
  return round_down(address + page_bytes - 1);
}

// Maps `count` pages of private memory, or gives null. Before Linux 6.7, mmap would not align them.
inline char* map(std::size_t count, int flags = MAP_PRIVATE | MAP_ANONYMOUS) {
  const std::size_t bytes = count * page_bytes;
  const long room =
      syscall(SYS_mmap, nullptr, bytes + page_bytes, PROT_READ | PROT_WRITE, flags, -1, 0);
  if (room == -1) {
    return nullptr;
  }
  const std::uintptr_t start = round_down(room + page_bytes);
  syscall(SYS_munmap, room, start - room);
  if (const std::size_t after = room + page_bytes - start; after > 0) {
    syscall(SYS_munmap, start + bytes, after);
  }
  syscall(SYS_madvise, start, bytes, MADV_HUGEPAGE);
  return reinterpret_cast<char*>(start); // NOLINT(performance-no-int-to-ptr)
}

} // namespace nvcc_lite::huge_pages
