#include "server/workplace.h"

#include "compilers/shared/failures.h"

namespace nvcc_lite {
namespace {

std::unique_ptr<FarmedOut> farm_out(DaemonState& state, Workplace& workplace) {
  const Invocation& call = workplace.use.call;
  Farm* farm = state.farms.find(call.settings.execution, call.daemon_program);
  return farm == nullptr ? nullptr : std::make_unique<FarmedOut>(*farm, state, workplace);
}

} // namespace

FarmedOut::FarmedOut(Farm& farm, DaemonState& state, Workplace& workplace)
    : remote(workplace.use.call, {farm, state.files, state.counters}, workplace.inputs,
             workplace.scratch, workplace.history, workplace.trace),
      either({workplace.executor, remote, state.scheduler, farm},
             workplace.use.call.settings.remote_policy, workplace.history, state.counters,
             workplace.trace) {}

Workplace::Workplace(DaemonState& state, const Invocation& call, std::shared_ptr<Remote> remote,
                     const Caller& caller)
    : trace(call.arguments.empty() ? "" : call.arguments[0]),
      cache(state.store, std::move(remote), state.counters, call.settings, call.surroundings.umask),
      use{call, cache, state.files, state.in_flight},
      scratch([&] { return state.janitor.scratch_below(call.settings.temp_dir); }),
      inputs(call.folder),
      executor(
          call, {state.scheduler, state.parking, state.pages, state.counters, tells_of_no_memory},
          [&] {
            return JobSlots(
                MakeJobs::of(call.environment.get("MAKEFLAGS"), std::to_string(caller.pid)),
                caller.report_tokens);
          },
          cache, scratch, history, trace),
      farmed_out(farm_out(state, *this)),
      steps(use, farmed_out ? farmed_out->either : static_cast<Executor&>(executor), scratch,
            inputs, history, trace, caller.gone) {}

} // namespace nvcc_lite
