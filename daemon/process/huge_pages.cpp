#include "process/huge_pages.h"

#include "process/embedded_library.h"

NVCC_LITE_EMBED(huge_heaps_library, NVCC_LITE_HUGE_HEAPS_LIBRARY);

namespace nvcc_lite {
namespace {

// Ordinary pages take the kernel under half of this, and huge ones save the tools about as much.
constexpr double fair_seconds_per_byte = 2e-9;
constexpr double most_seconds_lost = 1;
// A smaller tool's kernel time is spent on starting, and on files.
constexpr std::uint64_t least_telling_bytes = 200 << 20;

} // namespace

bool HugePages::attach_to(Environment& environment) const {
  static const EmbeddedLibrary library({huge_heaps_library_begin, huge_heaps_library_end});
  const std::lock_guard lock(mutex_);
  if (seconds_lost_ > most_seconds_lost) {
    return false;
  }
  // It goes straight to the kernel, so it comes after any library that wraps mmap.
  const std::string others = environment.get("LD_PRELOAD");
  environment.set("LD_PRELOAD", others + (others.empty() ? "" : ":") + library.path());
  environment.set("GLIBC_TUNABLES", "glibc.malloc.hugetlb=1");
  return true;
}

void HugePages::note(double kernel_seconds, std::uint64_t peak_bytes) {
  const std::lock_guard lock(mutex_);
  if (peak_bytes >= least_telling_bytes) {
    const double fair = static_cast<double>(peak_bytes) * fair_seconds_per_byte;
    seconds_lost_ = std::max(0.0, seconds_lost_ + kernel_seconds - fair);
  }
}

} // namespace nvcc_lite
