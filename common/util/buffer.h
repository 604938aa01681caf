// A string that is about to be filled, and that may be as large as an object file.
#pragma once

#include <sys/mman.h>
#include <unistd.h>

#include <cstdint>
#include <string>

namespace nvcc_lite {

// Asking for all pages at once is quicker than a fault for each. Linux before 5.14 declines.
inline std::string buffer_of(std::size_t size) {
  constexpr std::size_t large = 256 << 10;
  constexpr int populate_write = 23; // Before 2.35, glibc has no MADV_POPULATE_WRITE.
  std::string buffer;
  buffer.reserve(size);
  if (size >= large) {
    const std::size_t into_page = reinterpret_cast<std::uintptr_t>(buffer.data()) % getpagesize();
    madvise(buffer.data() - into_page, into_page + size, populate_write);
  }
  buffer.resize(size);
  return buffer;
}

} // namespace nvcc_lite
