#include "engine/exec/local_executor.h"

#include "common/util/files.h"
#include "common/util/programs.h"
#include "engine/exec/closed_watch.h"
#include "engine/exec/resumable_run.h"
#include "engine/schedule/machine.h"
#include "process/huge_pages.h"

#include <csignal>

namespace nvcc_lite {
namespace {

// For a step with no record, from the sizes of real units: Thrust's 11 MB of text take cicc
// 3.5 seconds and 600 MB.
constexpr double guessed_seconds_per_byte = 0.4e-6;
constexpr std::uint64_t guessed_memory_per_byte = 50;
constexpr std::uint64_t guessed_memory_floor = 150 << 20;

} // namespace

// A caller who has set the tunable keeps that choice.
bool LocalExecutor::uses_huge_pages(const Step& step) const {
  static const bool machine_has_them = has_huge_pages();
  return machine_has_them && call_.settings.takes(Shortcut::huge_pages) &&
         step.locality != Locality::question && step.locality != Locality::reference &&
         !contains(call_.environment.get(huge_pages::variable), "hugetlb");
}

Launch LocalExecutor::launch_for(const Step& step) {
  const bool closed = step.locality == Locality::closed;
  const std::string folder = scratch_.new_folder();
  Launch launch{step.tool.path,
                text_of(step.arguments),
                closed ? Environment() : call_.environment,
                closed && !step.in_callers_folder ? folder : call_.folder,
                folder,
                &call_.surroundings};
  Environment& environment = launch.environment;
  environment.set(nested_variable, "1");
  environment.set("TMPDIR", scratch_.path()); // What a killed tool leaves goes with the folder.
  if (closed) {
    environment.set("PWD", step.in_callers_folder ? call_.surroundings.shown_folder
                                                  : closed_working_folder);
  }
  Words tunables = split(call_.environment.get(huge_pages::variable), ":");
  if (uses_huge_pages(step)) {
    tunables.emplace_back(huge_pages::tunable);
  }
  if (!tunables.empty()) {
    environment.set(huge_pages::variable, join(tunables, ":"));
  }
  for (const StepWord& variable : step.variables) {
    const std::size_t equals = variable.text.find('=');
    environment.set(variable.text.substr(0, equals), variable.text.substr(equals + 1));
  }
  return launch;
}

Demand LocalExecutor::demand_for(const Step& step, const Pace& pace, std::uint64_t input_bytes) {
  const std::optional<Cost> known = history_.find(step.label.text());
  const Cost cost =
      known.value_or(Cost{0, static_cast<double>(input_bytes) * guessed_seconds_per_byte,
                          guessed_memory_floor + input_bytes * guessed_memory_per_byte});
  std::call_once(slots_made_, [&] { slots_.emplace(make_slots_()); });
  return {cost.cpu_seconds + pace.seconds_after,
          cost.peak_bytes,
          !known,
          false,
          &*slots_,
          trace_.unit().source,
          step.label.name,
          step.label.arch};
}

bool LocalExecutor::lacked_memory(const ProcessResult& result) const {
  return !result.succeeded() && (result.signal == SIGKILL || result.exit_status == 128 + SIGKILL ||
                                 machine_.tells_of_no_memory(result.diagnostics.err));
}

ProcessResult LocalExecutor::attempt(const Step& step, Launch launch, const Demand& demand,
                                     const std::stop_token& stop) {
  const bool is_trusted = step.locality == Locality::closed && !is_watched_closed_step(step);
  Supervision how{call_.surroundings.terminal, !is_trusted && step.locality != Locality::reference};
  if (step.locality == Locality::question) {
    return run_process(launch, {false, true}, stop);
  }
  std::optional<ResumableRun> resumable;
  if (step.resumable && is_trusted && !demand.alone) {
    resumable.emplace(
        ResumableRun::Means{machine_.parking, machine_.scheduler, cache_, uses_huge_pages(step)},
        call_, step, launch, demand, stop);
    how.start = std::bind_front(&ResumableRun::start, &*resumable);
    how.terminal = false; // The library plays that part.
  }
  const Scheduler::Permit permit(machine_.scheduler, demand, stop);
  // Where the kernel would kill the whole group, the build tool included, a step goes first.
  if (static const GroupMemory group; group.dies_together()) {
    how.must_yield = [&] {
      return group.nearly_full() && !machine_.scheduler.drop_spare_memory() &&
             permit.is_newest_of_several();
    };
  }
  if (uses_huge_pages(step)) {
    how.on_start = [&](pid_t pid) { machine_.pages.lend_to(pid, call_.daemon_program); };
  }
  const double start = trace_.elapsed();
  ProcessResult result = run_process(std::move(launch), how, stop);
  StepRecord record{
      step.label.name, step.label.arch,     StepSource::ran,         step.label.counted,
      start,           result.cost.seconds, result.cost.cpu_seconds, result.cost.peak_bytes};
  if (resumable) {
    result.cost.skipped_seconds = resumable->skipped_seconds();
    record.resumed_share = resumable->resumed_share();
    result.resumed = record.resumed_share > 0;
    if (const std::optional<EarlyEnd> end = resumable->early_end(result.cost)) {
      trace_.add(*end);
    }
  }
  const Cost& cost = result.cost;
  if (lacked_memory(result)) {
    machine_.scheduler.raise_guesses(cost.peak_bytes);
  }
  trace_.add(std::move(record));
  return result;
}

Result<StepResult> LocalExecutor::run(const Step& step, const Pace& pace) {
  const Launch launch = launch_for(step);
  const auto path_of = [&](const std::string& name) { return launch.own_folder + '/' + name; };
  std::uint64_t input_bytes = 0;
  for (const auto& [name, input] : step.inputs) {
    if (input.contents) {
      TRY_LET(blob, input.contents());
      input_bytes += blob.size();
      if (link(blob.path.c_str(), path_of(name).c_str()) != 0) {
        throw_errno(name);
      }
    }
  }
  std::vector<GuardedOutput> guarded;
  for (const std::string& name : step.ignores_full_disk ? step.outputs : Words()) {
    guarded.emplace_back(path_of(name));
  }

  Demand demand = demand_for(step, pace, input_bytes);
  ProcessResult process = attempt(step, launch, demand, pace.stop);
  if (lacked_memory(process)) {
    machine_.counters.add(Event::memory_retry);
    demand.alone = true;
    process = attempt(step, launch, demand, pace.stop);
  }
  // Before its status, since it may have failed for want of a file that the caller has.
  if (is_watched_closed_step(step) && process.accesses) {
    TRY(check_stayed_closed(step, *process.accesses, launch.own_folder, scratch_.path()));
  }
  if (!process.succeeded()) {
    const bool by_itself = process.signal == 0 && !lacked_memory(process);
    return Failure{Bypass::compile_failed, step.label.text(),
                   by_itself ? std::optional(Rejection{process.exit_status, process.diagnostics})
                             : std::nullopt};
  }

  std::ranges::for_each(guarded, &GuardedOutput::settle);
  StepResult result{std::move(process.diagnostics),
                    {},
                    process.cost,
                    std::move(process.accesses).value_or(Accesses())};
  result.resumed = process.resumed;
  for (const std::string& name : step.outputs) {
    result.outputs[name] = {path_of(name)};
    if (!is_regular_file(path_of(name))) {
      return Failure{Bypass::unknown_plan, step.label.text() + " did not write " + name};
    }
  }
  if (step.locality != Locality::question) {
    // What the kernel spends on copying pages varies severalfold, and says nothing of the next run.
    Cost lasting = result.cost;
    lasting.cpu_seconds = step.resumable ? process.user_seconds : lasting.cpu_seconds;
    history_.note(step.label.text(), lasting);
  }
  return result;
}

} // namespace nvcc_lite
