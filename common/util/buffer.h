// A string that is about to be filled, and that may be as large as an object file.
#pragma once

#include <sys/mman.h>
#include <unistd.h>

#include <cstdint>
#include <string>

namespace nvcc_lite {

// Asking for all pages at once takes half as long as a fault for each. Linux before 5.14 declines.
inline std::string buffer_of(std::size_t size) {
  constexpr std::size_t large = 256 << 10;
  std::string buffer;
  buffer.reserve(size);
  if (size >= large) {
    const std::size_t into_page = reinterpret_cast<std::uintptr_t>(buffer.data()) % getpagesize();
    madvise(buffer.data() - into_page, into_page + size, MADV_POPULATE_WRITE);
  }
  buffer.resize(size);
  return buffer;
}

} // namespace nvcc_lite
