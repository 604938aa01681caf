// cicc's jemalloc and gcc's garbage collector map their memory themselves, so mmap is hooked.
#include "heap.h"

#include "../huge_pages.h"
#include "hooks.h"

namespace nvcc_lite::heap {

bool is_huge() {
  const char* tunables = hooks::find_variable(huge_pages::variable);
  return tunables != nullptr && std::strstr(tunables, huge_pages::tunable) != nullptr;
}

} // namespace nvcc_lite::heap

namespace {

using namespace nvcc_lite;
using namespace nvcc_lite::hooks;

// An allocator calls this while it starts, when dlsym cannot be used.
Word map_anonymous(const Arguments& a) {
  const auto bytes = static_cast<std::size_t>(a[1]);
  const int flags = static_cast<int>(a[3]);
  const bool is_for_heap = a[0] == 0 && bytes >= huge_pages::page_bytes &&
                           static_cast<int>(a[2]) == (PROT_READ | PROT_WRITE) &&
                           (flags & ~MAP_NORESERVE) == (MAP_PRIVATE | MAP_ANONYMOUS) &&
                           heap::is_huge();
  if (is_for_heap && bytes % huge_pages::page_bytes == 0) {
    const SavedErrno saved;
    if (char* pages = huge_pages::map(bytes / huge_pages::page_bytes, flags)) {
      return reinterpret_cast<Word>(pages);
    }
  }
  const Word start = syscall(SYS_mmap, a[0], a[1], a[2], a[3], a[4], a[5]);
  if (is_for_heap && start != -1) {
    const SavedErrno saved;
    madvise(text(start), bytes, MADV_HUGEPAGE);
  }
  return start;
}

Word map(std::atomic<Function>& next, const char* name, const Arguments& a) {
  return (a[3] & MAP_ANONYMOUS) != 0 ? map_anonymous(a) : call_next(next, name, a);
}

std::atomic<Function> next_mmap;
std::atomic<Function> next_mmap64;

} // namespace

HOOK_INSTEAD(mmap, map(next_mmap, "mmap", a))
HOOK_INSTEAD(mmap64, map(next_mmap64, "mmap64", a))
