// The GPUs that a caller has now, from NVML.
#pragma once

#include "base/memo.h"
#include "common/protocol/invocation.h"

#include <chrono>

namespace nvcc_lite {

// With this as its one argument, the daemon's program prints `list_gpus` and ends.
inline constexpr std::string_view list_gpus_flag = "--list-gpus";

// Loads NVML into this process. Empty with no driver. A GPU that cannot be read is left out.
std::vector<Arch> list_gpus();

struct Detection {
  std::vector<Arch> gpus;
  std::chrono::steady_clock::time_point expires;
};

// Asks in a process of its own, with the caller's variables. An answer serves for a second, or for
// ten times as long as it took to get.
std::vector<Arch> detected_gpus(const Invocation& call, Memo<Detection>& known);

} // namespace nvcc_lite
