#include "engine/job.h"

#include "common/files.h"
#include "common/programs.h"
#include "engine/machine.h"

#include <csignal>

namespace nvcc_lite {
namespace {

// For a step with no record, from the sizes of real units: Thrust's 11 MB of text take cicc
// 3.5 seconds and 600 MB.
constexpr double guessed_seconds_per_byte = 0.4e-6;
constexpr std::uint64_t guessed_memory_per_byte = 50;
constexpr std::uint64_t guessed_memory_floor = 150 << 20;

// A driver reports in words that the program it started was killed.
bool lacked_memory(const ProcessResult& result) {
  return !result.succeeded() &&
         (result.signal == SIGKILL || result.exit_status == 128 + SIGKILL ||
          contains_any(result.diagnostics.err,
                       {"Killed signal terminated", "command: Killed", "out of memory",
                        "memory exhausted", "Memory allocation failure", "std::bad_alloc"}));
}

} // namespace

Job::Job(Engine& shared, const Request& asked, std::shared_ptr<Remote> remote, Caller caller)
    : engine(shared), request(asked), cache(shared.store, remote, shared.counters, asked.settings),
      remote_(std::move(remote)), caller_(std::move(caller)),
      started_(std::chrono::steady_clock::now()), salt_(asked.settings.key_namespace) {
  record.start =
      std::chrono::duration<double>(std::chrono::system_clock::now().time_since_epoch()).count();
  for (const std::string& name : split(settings().extra_files, ":")) {
    const FileTable::File file = engine.files.tool(absolute_in(request.folder, name));
    salt_ += '\n' + (file ? file->contents.hex() : "absent");
  }
}

ScratchFolder& Job::scratch() {
  const std::lock_guard lock(mutex_);
  if (!scratch_) {
    scratch_.emplace(engine.scratch_below(settings().temp_dir));
  }
  return *scratch_;
}

ProcessSpec Job::spec_for(const std::string& program, const Words& arguments,
                          const Words& variables) {
  ProcessSpec spec{program, arguments, request.environment, request.folder};
  spec.background = caller_.background;
  Environment& environment = spec.environment;
  environment.set(nested_variable, "1");
  environment.set("TMPDIR", scratch().path()); // What a killed tool leaves goes with the folder.
  // Only large free blocks go back to a host, so there each huge page has to be fetched anew.
  static const bool huge_pages_pay = !reports_free_pages();
  if (settings().huge_pages && huge_pages_pay && !environment.find("GLIBC_TUNABLES")) {
    environment.set("GLIBC_TUNABLES", "glibc.malloc.hugetlb=1");
  }
  for (const std::string_view variable : variables) {
    const std::size_t equals = variable.find('=');
    environment.set(variable.substr(0, equals), variable.substr(equals + 1));
  }
  return spec;
}

ProcessResult Job::ask(const std::string& program, const Words& arguments, const Words& variables) {
  return run_process(spec_for(program, arguments, variables), stop_token());
}

Demand Job::demand_for(const Step& step) {
  std::uint64_t input_bytes = 0;
  for (const auto& [name, blob] : step.inputs) {
    input_bytes += blob.size();
  }
  const std::optional<Cost> known = history.find(step.label.text());
  const Cost cost =
      known.value_or(Cost{0, static_cast<double>(input_bytes) * guessed_seconds_per_byte,
                          guessed_memory_floor + input_bytes * guessed_memory_per_byte});
  const std::lock_guard lock(mutex_);
  if (!slots_) {
    slots_.emplace(request.environment.get("MAKEFLAGS"), caller_.pid);
  }
  return {cost.cpu_seconds + step.seconds_after,
          cost.peak_bytes,
          !known,
          false,
          &*slots_,
          record.source,
          step.label.name,
          step.label.arch};
}

ProcessResult Job::execute(const Step& step, const ProcessSpec& spec, const Demand& demand,
                           const std::stop_token& stop) {
  std::optional<Scheduler::Permit> permit;
  if (!caller_.background) {
    permit.emplace(engine.scheduler, demand, stop);
  }
  const double start = elapsed();
  ProcessResult result = run_process(spec, stop);
  const Cost& cost = result.cost;
  if (lacked_memory(result)) {
    engine.scheduler.raise_guesses(cost.peak_bytes);
  }
  const std::lock_guard lock(mutex_);
  record.steps.push_back({step.label.name, step.label.arch, StepSource::ran, step.label.cacheable,
                          start, cost.seconds, cost.cpu_seconds, cost.peak_bytes});
  return result;
}

StepResult Job::try_run(const Step& step, const std::stop_token& skip) {
  const std::stop_source stop;
  const auto request_stop = [&stop] { stop.request_stop(); };
  const std::stop_callback on_gone(stop_token(), request_stop);
  const std::stop_callback on_skip(skip, request_stop);

  ProcessSpec spec = spec_for(step.tool.path, step.arguments, step.variables);
  spec.own_folder = scratch().new_folder();
  spec.terminal = request.terminal;
  if (!step.in_callers_folder) {
    spec.working_folder = "/";
    spec.environment.set("PWD", "/");
  }
  for (const auto& [name, blob] : step.inputs) {
    if (link(blob.path.c_str(), (spec.own_folder + '/' + name).c_str()) != 0) {
      throw_errno(name);
    }
  }

  std::vector<GuardedOutput> guarded;
  if (step.ignores_full_disk) {
    for (const std::string& name : step.outputs) {
      guarded.emplace_back(spec.own_folder + '/' + name);
    }
  }

  Demand demand = demand_for(step);
  StepResult result{execute(step, spec, demand, stop.get_token())};
  if (lacked_memory(result.process) && !caller_.background) {
    engine.counters.add(Event::memory_retry);
    demand.alone = true;
    result.process = execute(step, spec, demand, stop.get_token());
  }
  std::ranges::for_each(guarded, &GuardedOutput::settle);
  for (const std::string& name : step.outputs) {
    const Blob& blob = result.outputs[name] = {spec.own_folder + '/' + name};
    if (result.process.succeeded() && !is_regular_file(blob.path)) {
      throw Abandoned({Bypass::unknown_plan, step.label.text() + " did not write " + name});
    }
  }
  if (result.process.succeeded()) {
    history.note(step.label.text(), result.process.cost);
  }
  return result;
}

StepResult Job::run(const Step& step, const std::stop_token& skip) {
  StepResult result = try_run(step, skip);
  if (!result.process.succeeded()) {
    throw Abandoned({Bypass::compile_failed, step.label.text()});
  }
  return result;
}

void Job::note_reused(const StepLabel& label, StepSource source, const Cost& cost) {
  const std::lock_guard lock(mutex_);
  record.steps.push_back(
      {label.name, label.arch, source, label.cacheable, elapsed(), 0, cost.cpu_seconds, 0});
}

double Job::expected_seconds(const StepLabel& label, double otherwise) const {
  const std::optional<Cost> known = history.find(label.text());
  return known ? known->cpu_seconds : otherwise;
}

Key Job::key(std::string_view kind) const {
  return std::move(Key(kind).add("namespace", salt_));
}

Digest Job::display() const {
  Key key("display");
  for (const char* name : {"LANG", "LANGUAGE", "LC_ALL", "LC_CTYPE", "LC_MESSAGES", "GCC_COLORS",
                           "GCC_URLS", "TERM_URLS", "EDG_COLORS", "NOCOLOR", "NO_COLOR"}) {
    key.add(name, request.environment.find(name).value_or("unset"));
  }
  for (const char* name : {"TERM", "COLORTERM", "COLUMNS"}) {
    key.add(name, request.terminal ? request.environment.get(name) : "no terminal");
  }
  return key.digest();
}

void Job::fail(std::exception_ptr failure) {
  {
    const std::lock_guard lock(mutex_);
    if (!failure_) {
      failure_ = std::move(failure);
    }
  }
  caller_.stop.request_stop();
}

void Job::rethrow_failure() {
  const std::lock_guard lock(mutex_);
  if (failure_) {
    std::rethrow_exception(failure_);
  }
}

double Job::elapsed() const {
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - started_).count();
}

void Job::close_record() {
  record.seconds = elapsed();
  if (record.bypass) {
    record.outcome = Outcome::bypass;
  } else if (record.outcome != Outcome::hit) {
    bool any_ran = false;
    bool any_reused = false;
    for (const StepRecord& step : record.steps) {
      const bool ran = step.source == StepSource::ran;
      any_ran |= ran && step.cacheable;
      any_reused |= !ran && step.cacheable;
      record.saved_seconds += ran ? 0 : step.cpu_seconds;
    }
    record.outcome = !any_reused ? Outcome::miss : any_ran ? Outcome::partial : Outcome::steps_hit;
  }
}

} // namespace nvcc_lite
