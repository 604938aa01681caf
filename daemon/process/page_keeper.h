// A child of the daemon that holds the huge pages of steps that have ended, until others need them.
//
// A virtual machine with free page reporting, as WSL2 and Firecracker have, gives free huge pages
// to its host within two seconds. Getting them back takes twice the time that they save. So the
// keeper takes pages when the steps' memory falls, and lets go of them just before it rises.
//
// The daemon cannot hold them itself: the peak of memory that the kernel reports for a step starts
// at the daemon's own size.
#pragma once

#include <sys/types.h>

#include <chrono>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

namespace nvcc_lite {

// The daemon sends these to `control_fd`, and gets no answer.
struct KeeperNotice {
  pid_t started_step = 0; // 0 if only the limit is new.
  std::uint64_t limit_bytes = 0;
};

// How much to hold: what the steps have lately used together, less what they use now.
class KeptAmount {
public:
  using Clock = std::chrono::steady_clock;

  static constexpr std::chrono::minutes memory{10};
  static constexpr std::uint64_t headroom = 12 << 20; // What a step may grow by between two looks.

  // Takes the bytes of each step that runs. The result is at most the size of one step.
  std::uint64_t update(std::span<const std::uint64_t> steps, Clock::time_point now);

private:
  std::uint64_t largest_step_ = 0;
  std::uint64_t largest_sum_ = 0;
  Clock::time_point last_large_step_;
};

// Of the process and those below it, without their files. Nothing once it has ended.
std::optional<std::uint64_t> heap_bytes_of(pid_t pid);

inline constexpr std::string_view keep_pages_flag = "--keep-pages";

// What the daemon's program does with that flag. It returns when the daemon has gone.
void keep_pages();

} // namespace nvcc_lite
