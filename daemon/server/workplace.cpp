#include "server/workplace.h"

#include "compilers/shared/failures.h"

namespace nvcc_lite {

namespace {

std::unique_ptr<FarmedOut> farm_out(Shared& shared, Workplace& place) {
  const Invocation& call = place.use.call;
  Farm* farm = shared.farms.find(call.settings.execution, call.daemon_program);
  return farm == nullptr ? nullptr : std::make_unique<FarmedOut>(*farm, shared, place);
}

} // namespace

FarmedOut::FarmedOut(Farm& farm, Shared& shared, Workplace& place)
    : remote(place.use.call, {farm, shared.files, shared.counters}, place.inputs, place.scratch,
             place.history, place.trace),
      either({place.executor, remote, shared.scheduler, farm},
             place.use.call.settings.remote_policy, place.history, shared.counters, place.trace) {}

Workplace::Workplace(Shared& shared, const Invocation& call, std::shared_ptr<Remote> remote,
                     const Caller& caller)
    : trace(call.arguments.empty() ? "" : call.arguments[0]),
      cache(shared.store, std::move(remote), shared.counters, call.settings,
            call.surroundings.umask),
      use{call, cache, shared.files, shared.in_flight},
      scratch([&] { return shared.janitor.scratch_below(call.settings.temp_dir); }),
      inputs(call.folder),
      executor(
          call, {shared.scheduler, shared.parking, shared.counters, tells_of_no_memory},
          [&] {
            return JobSlots(
                MakeJobs::of(call.environment.get("MAKEFLAGS"), std::to_string(caller.pid)),
                caller.report_tokens);
          },
          cache, scratch, history, trace),
      farmed_out(farm_out(shared, *this)),
      steps(use, farmed_out ? farmed_out->either : static_cast<Executor&>(executor), scratch,
            inputs, history, trace, caller.gone) {}

} // namespace nvcc_lite
