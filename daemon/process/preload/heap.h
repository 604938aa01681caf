// The heap of a tool that is to use huge pages. See ../huge_pages.h.
#pragma once

namespace nvcc_lite::heap {

// Whether the daemon has asked for them.
bool is_huge();

// Gives a process that has been forked its own copy of the heap. It must have only one thread.
// False if some memory was lost on the way, and the process cannot go on.
[[nodiscard]] bool unshare();

} // namespace nvcc_lite::heap
