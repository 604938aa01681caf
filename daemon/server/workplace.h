// Everything that lasts for one call, put together from what the daemon shares.
#pragma once

#include "common/util/cache_layout.h"
#include "compilers/compile.h"
#include "engine/exec/local_executor.h"
#include "engine/remote/choosing_executor.h"
#include "engine/schedule/machine.h"
#include "server/janitor.h"

namespace nvcc_lite {

// What all the calls of one daemon share.
struct DaemonState {
  DaemonState(const CacheLayout& layout, Janitor& own_janitor)
      : store(layout, counters), janitor(own_janitor) {}

  PendingCounters counters;
  LocalStore store;
  Janitor& janitor;
  FileTable files;
  ParkingLot parking;
  PageReserve pages{may_report_free_pages()};
  Scheduler scheduler{[] { return free_memory(); }, {&parking, &pages}};
  KeyLocks in_flight;
  CompilerMemory compilers{files};
  Farms farms;
};

// The shim at the other end of a connection.
struct Caller {
  std::stop_token gone;
  pid_t pid = 0;
  JobSlots::Report report_tokens;
};

struct Workplace;

// The executors of a call for which remote execution is set.
struct FarmedOut {
  FarmedOut(Farm& farm, DaemonState& state, Workplace& workplace);

  RemoteExecutor remote;
  ChoosingExecutor either;
};

struct Workplace {
  Workplace(DaemonState& state, const Invocation& call, std::shared_ptr<Remote> remote,
            const Caller& caller);

  Trace trace;
  Cache cache;
  CacheUse use;
  ScratchFolder scratch;
  History history;
  InputLog inputs;
  LocalExecutor executor;
  std::unique_ptr<FarmedOut> farmed_out;
  StepRunner steps;
};

} // namespace nvcc_lite
