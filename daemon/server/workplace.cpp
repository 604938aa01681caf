#include "server/workplace.h"

#include "compilers/shared/failures.h"

namespace nvcc_lite {

Workplace::Workplace(Shared& shared, const Invocation& call, std::shared_ptr<Remote> remote,
                     const Caller& caller)
    : trace(call.arguments.empty() ? "" : call.arguments[0]),
      cache(shared.store, std::move(remote), shared.counters, call.settings,
            call.surroundings.umask),
      use{call, cache, shared.files, shared.in_flight},
      scratch([&] { return shared.janitor.scratch_below(call.settings.temp_dir); }),
      inputs(call.folder), executor(
                               call, {shared.scheduler, shared.counters, tells_of_no_memory},
                               [&] {
                                 return JobSlots(MakeJobs::of(call.environment.get("MAKEFLAGS"),
                                                              std::to_string(caller.pid)),
                                                 caller.report_tokens);
                               },
                               scratch, history, trace),
      steps(use, executor, scratch, inputs, history, trace), shop{use, steps, inputs, trace,
                                                                  caller.gone} {}

} // namespace nvcc_lite
