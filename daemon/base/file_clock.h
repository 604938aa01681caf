// The clock that stamps files. It moves in ticks, and so lags the true time by some milliseconds.
// The watching library uses this too, so it needs no C++ runtime.
#pragma once

#include <chrono>
#include <ctime>

namespace nvcc_lite {

using FileTime = std::chrono::nanoseconds;

inline FileTime to_file_time(const timespec& time) {
  return std::chrono::seconds(time.tv_sec) + FileTime(time.tv_nsec);
}

inline FileTime read_clock(clockid_t clock) {
  timespec now{};
  clock_gettime(clock, &now);
  return to_file_time(now);
}

inline FileTime file_clock() {
  return read_clock(CLOCK_REALTIME_COARSE);
}

// Every file that has been written so far is older than this.
inline FileTime true_time() {
  return read_clock(CLOCK_REALTIME) + FileTime(1);
}

// No file that is written after this call is older than `time`.
inline void wait_for_file_clock(FileTime time) {
  constexpr timespec pause{0, 500'000};
  // The bound is for a clock that is set back meanwhile.
  for (int tries = 0; file_clock() < time && tries < 50; ++tries) {
    nanosleep(&pause, nullptr);
  }
}

} // namespace nvcc_lite
