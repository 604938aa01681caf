// After a fork, the kernel copies each page of 4 kB when it is first written, and breaks up the
// huge page around it. At the end of its text a front end writes to half of its heap. It is three
// times as fast to copy all of it at once: into new huge pages, which are moved over the old ones.
// Every address keeps its contents, so the tool cannot tell.
#include "../huge_pages.h"
#include "heap.h"
#include "hooks.h"

#include <cstdlib>
#include <string_view>

namespace nvcc_lite::heap {
namespace {

using hooks::text;
using huge_pages::page_bytes;

struct Range {
  std::uintptr_t begin = 0;
  std::uintptr_t end = 0;
};

// Of a line such as "7f3a40000000-7f3a46000000 rw-p 00000000 00:00 0". Empty for all but heaps.
Range heap_in(const char* line) {
  char* rest = nullptr;
  Range range;
  range.begin = std::strtoul(line, &rest, 16);
  range.end = std::strtoul(rest + 1, &rest, 16);
  // The stack is written between the copy and the move.
  const auto stack = reinterpret_cast<std::uintptr_t>(__builtin_frame_address(0));
  if (!std::string_view(rest).starts_with(" rw-p 00000000 00:00 0 ") ||
      (range.begin <= stack && stack < range.end)) {
    return {};
  }
  return {huge_pages::round_up(range.begin), huge_pages::round_down(range.end)};
}

bool is_mostly_used(std::uintptr_t page) {
  std::array<unsigned char, page_bytes / 4096> resident{};
  return mincore(text(static_cast<long>(page)), page_bytes, resident.data()) == 0 &&
         std::ranges::count(resident, 1) > std::ssize(resident) / 2;
}

bool replace_page(char* page) {
  char* copy = huge_pages::map(1);
  if (copy == nullptr) {
    return true; // It stays shared.
  }
  std::memcpy(copy, page, page_bytes);
  return mremap(copy, page_bytes, page_bytes, MREMAP_MAYMOVE | MREMAP_FIXED, page) == page;
}

} // namespace

bool unshare() {
  // The list changes as pages are moved, so it is read first. What does not fit stays shared.
  static std::array<char, 256 << 10> maps;
  const int fd = static_cast<int>(syscall(SYS_openat, AT_FDCWD, "/proc/self/maps", O_RDONLY));
  std::size_t size = 0;
  for (ssize_t count = 0; (count = read(fd, maps.data() + size, maps.size() - 1 - size)) > 0;) {
    size += count;
  }
  close(fd);
  maps[size] = '\0';

  for (char* line = maps.data(); char* end = std::strchr(line, '\n'); line = end + 1) {
    *end = '\0';
    const Range heap = heap_in(line);
    for (std::uintptr_t page = heap.begin; page < heap.end; page += page_bytes) {
      if (is_mostly_used(page) && !replace_page(text(static_cast<long>(page)))) {
        return false;
      }
    }
  }
  return true;
}

} // namespace nvcc_lite::heap
