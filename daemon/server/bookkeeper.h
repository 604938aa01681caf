// Writes the counters, the journal and the cache's size to disk, off the path of any reply.
#pragma once

#include "common/settings/settings.h"
#include "common/util/cache_layout.h"
#include "server/workplace.h"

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
  void work(const std::stop_token& exit);

  CacheLayout layout_;
  Shared& shared_;
  std::mutex mutex_;
  std::condition_variable_any changed_;
  std::vector<CompileRecord> records_;
  Settings settings_;
  bool due_ = false;
  std::mutex writing_;
  Counters unwritten_;
  std::jthread thread_;
};

} // namespace nvcc_lite
