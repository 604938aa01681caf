// Writes the counters, the journal and the cache's size to disk.
//
// A container's end kills the daemon as soon as the last compile has its reply. So a reply waits
// for the writing, within a limit. Only hits that follow each other closely are written afterwards,
// together: writing would be a good part of their time.
#pragma once

#include "common/settings/settings.h"
#include "common/util/cache_layout.h"
#include "server/workplace.h"

#include <chrono>
#include <condition_variable>
#include <mutex>
#include <thread>

namespace nvcc_lite {

class Bookkeeper {
public:
  Bookkeeper(CacheLayout layout, Shared& shared);

  // The latest request's settings give the limits.
  void use(const Settings& settings);
  void note(CompileRecord record, const Settings& settings);

  // Neither throws. Counters that cannot be written are kept for the next time, but not records.
  void flush();
  void enforce_limits();

private:
  using Clock = std::chrono::steady_clock;

  void await_round(std::unique_lock<std::mutex>& lock);
  void work(const std::stop_token& exit);

  CacheLayout layout_;
  Shared& shared_;
  std::mutex mutex_;
  std::condition_variable_any changed_;
  std::vector<CompileRecord> records_;
  Settings settings_;
  bool due_ = false;
  bool awaited_ = false;
  std::uint64_t rounds_begun_ = 0;
  std::uint64_t rounds_done_ = 0;
  std::uint64_t slow_round_ = 0; // The latest that a reply gave up on.
  Clock::time_point last_round_end_{};
  std::mutex writing_;
  Counters unwritten_;
  std::jthread thread_;
};

} // namespace nvcc_lite
