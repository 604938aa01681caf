// How long a failing server is left alone.
#pragma once

#include <algorithm>
#include <chrono>

namespace nvcc_lite {

// `last` is zero if the server has worked since the pause before.
constexpr std::chrono::seconds pause_after(std::chrono::seconds last) {
  return std::clamp(last * 2, std::chrono::seconds(30), std::chrono::seconds(600));
}

} // namespace nvcc_lite
