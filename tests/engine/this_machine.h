// Executors that run real processes, with no daemon.
#pragma once

#include "compilers/shared/failures.h"
#include "engine/exec/local_executor.h"
#include "tests/engine/one_call.h"

namespace nvcc_lite::testing {

class ThisMachine {
public:
  explicit ThisMachine(Lasting& lasting) : lasting_(lasting) {}

  LocalExecutor executor_for(const Invocation& call) {
    return {call,
            {scheduler_, parking_, pages_, lasting_.counters, tells_of_no_memory},
            [] { return JobSlots({}, nullptr); },
            cache_,
            scratch_,
            history_,
            trace_};
  }

  ScratchFolder& scratch() { return scratch_; }

private:
  Lasting& lasting_;
  ScratchFolder scratch_{[this] { return lasting_.box.root() + "/tmp"; }};
  Settings settings_;
  Cache cache_{lasting_.store, nullptr, lasting_.counters, settings_};
  ParkingLot parking_;
  PageReserve pages_{false};
  Scheduler scheduler_{[] { return UINT64_MAX / 2; }};
  History history_;
  Trace trace_{"nvcc"};
};

} // namespace nvcc_lite::testing
