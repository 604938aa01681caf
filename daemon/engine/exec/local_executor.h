// Runs the steps of one call on this machine, as the scheduler admits them.
#pragma once

#include "common/protocol/invocation.h"
#include "common/stats/counters.h"
#include "engine/exec/executor.h"
#include "engine/exec/page_reserve.h"
#include "engine/parking/lot.h"
#include "engine/schedule/history.h"
#include "engine/schedule/scheduler.h"
#include "engine/step/trace.h"

namespace nvcc_lite {

class LocalExecutor : public Executor {
public:
  struct Machine {
    Scheduler& scheduler;
    ParkingLot& parking;
    PageReserve& pages;
    PendingCounters& counters;
    // Whether a tool's own words say that it, or a program that it started, ran out of memory.
    bool (*tells_of_no_memory)(std::string_view err);
  };

  // `make_slots` is called once, before the first step queues.
  LocalExecutor(const Invocation& call, Machine machine, std::function<JobSlots()> make_slots,
                const Cache& cache, ScratchFolder& scratch, History& history, Trace& trace)
      : call_(call), machine_(machine), make_slots_(std::move(make_slots)), cache_(cache),
        scratch_(scratch), history_(history), trace_(trace) {}

  Result<StepResult> run(const Step& step, const Pace& pace) override;
  bool has_spare_cores() const override { return machine_.scheduler.idle_jobs() >= 2; }

private:
  bool uses_huge_pages(const Step& step) const;
  Launch launch_for(const Step& step);
  Demand demand_for(const Step& step, const Pace& pace, std::uint64_t input_bytes);
  bool lacked_memory(const ProcessResult& result) const;
  ProcessResult attempt(const Step& step, Launch launch, const Demand& demand,
                        const std::stop_token& stop);

  const Invocation& call_;
  Machine machine_;
  std::function<JobSlots()> make_slots_;
  const Cache& cache_;
  ScratchFolder& scratch_;
  History& history_;
  Trace& trace_;
  std::once_flag slots_made_;
  std::optional<JobSlots> slots_;
};

} // namespace nvcc_lite
