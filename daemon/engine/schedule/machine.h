// What the machine, and the control groups that hold the daemon, have to give.
#pragma once

#include "base/digest.h"

#include <vector>

namespace nvcc_lite {

// `root` is where /proc and /sys are found.
unsigned usable_cores(const std::string& root = "");
std::uint64_t free_memory(const std::string& root = "");
// The groups in which running out of memory kills every process at once (memory.oom.group).
class GroupMemory {
public:
  explicit GroupMemory(const std::string& root = "");

  bool dies_together() const { return !limited_.empty(); }
  bool nearly_full() const;

private:
  std::vector<std::string> limited_;
};

// Whether a program that asks gets transparent huge pages, and of the usual size.
bool has_huge_pages(const std::string& root = "");
// False if this is known not to be a virtual machine that gives its free pages to its host.
bool may_report_free_pages(const std::string& root = "");

std::uint64_t resident_bytes();

// The processor's model and features: what -march=native resolves from.
Digest processor_identity();

} // namespace nvcc_lite
