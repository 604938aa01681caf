// Gives the tools' heaps transparent huge pages, for as long as those come cheaply.
//
// They are dear where the kernel has to compact memory for them, or where a virtual machine's host
// has taken the large free blocks back. Only the kernel's time shows that.
#pragma once

#include "common/util/environment.h"

#include <cstdint>
#include <mutex>

namespace nvcc_lite {

class HugePages {
public:
  // Tells whether it did so.
  bool attach_to(Environment& environment) const;
  // What a tool that had them cost.
  void note(double kernel_seconds, std::uint64_t peak_bytes);

private:
  mutable std::mutex mutex_;
  double seconds_lost_ = 0;
};

} // namespace nvcc_lite
