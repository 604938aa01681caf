// What all the requests of one daemon share.
#pragma once

#include "base/memo.h"
#include "engine/idle_queue.h"
#include "engine/input_state.h"
#include "engine/key_locks.h"
#include "engine/machine.h"
#include "engine/scheduler.h"
#include "store/local_store.h"

namespace nvcc_lite {

// A stored InputState that the files matched.
struct MatchedState {
  Digest id;
  std::vector<ProgramLookup> programs;
  Snapshot snapshot;
};

struct Engine {
  // `scratch_folder` gives the daemon's own folder below a request's temp_dir.
  Engine(const CacheLayout& layout, std::function<std::string(const std::string&)> scratch_folder)
      : store(layout, counters), scratch_below(std::move(scratch_folder)) {}

  PendingCounters counters;
  LocalStore store;
  std::function<std::string(const std::string&)> scratch_below;
  FileTable files;
  Scheduler scheduler{[] { return free_memory(); }};
  KeyLocks in_flight;
  Memo<MatchedState> matched{2'000'000}; // Weighed in files, at about 24 bytes each.
  Memo<Digest> last_compiles{50'000};
  IdleQueue idle; // Last, since its tasks use the rest.
};

} // namespace nvcc_lite
