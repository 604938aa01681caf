// What the machine, and the control groups that hold the daemon, have to give.
#pragma once

#include "base/digest.h"

namespace nvcc_lite {

// `root` is where /proc and /sys are found.
unsigned usable_cores(const std::string& root = "");
std::uint64_t free_memory(const std::string& root = "");
// Whether this is a virtual machine whose balloon device hands free pages back to its host.
bool reports_free_pages(const std::string& root = "");

std::uint64_t resident_bytes();

// The processor's model and features: what -march=native resolves from.
Digest processor_identity();

} // namespace nvcc_lite
