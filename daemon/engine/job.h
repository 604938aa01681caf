// One request at work: it runs steps under the scheduler, and keeps the record of them.
#pragma once

#include "common/protocol.h"
#include "engine/engine.h"
#include "engine/history.h"
#include "engine/key.h"
#include "engine/step.h"

namespace nvcc_lite {

struct Caller {
  std::stop_source stop{};
  pid_t pid = 0;
  bool background = false; // Idle work: outside the scheduler, at the lowest priority.
};

// Steps may be run from several threads at once.
class Job {
public:
  Job(Engine& engine, const Request& request, std::shared_ptr<Remote> remote, Caller caller);

  Engine& engine;
  const Request& request;
  const Cache cache;
  History history;
  CompileRecord record; // Only `steps` is written while tasks run.

  const Settings& settings() const { return request.settings; }
  const std::shared_ptr<Remote>& remote() const { return remote_; }
  std::stop_token stop_token() const { return caller_.stop.get_token(); }

  // The result may be a failure. Throws Cancelled, also when `skip` is asked for.
  StepResult try_run(const Step& step, const std::stop_token& skip = {});
  // Throws Abandoned if the step fails.
  StepResult run(const Step& step, const std::stop_token& skip = {});
  // A quick question to a tool, outside the scheduler and the record.
  ProcessResult ask(const std::string& program, const Words& arguments,
                    const Words& variables = {});

  void note_reused(const StepLabel& label, StepSource source, const Cost& cost);
  double expected_seconds(const StepLabel& label, double otherwise) const;

  ScratchFolder& scratch();

  // Starts a key with what the user mixes into every key.
  Key key(std::string_view kind) const;
  // Stands for everything that shapes diagnostics and nothing else: terminal, colours, language.
  Digest display() const;

  // Ends the other steps. The first failure is the one that is reported.
  void fail(std::exception_ptr failure);
  void rethrow_failure();

  // Derives the outcome from the steps, unless the whole result was a hit or a bypass.
  void close_record();

private:
  ProcessSpec spec_for(const std::string& program, const Words& arguments, const Words& variables);
  Demand demand_for(const Step& step);
  ProcessResult execute(const Step& step, const ProcessSpec& spec, const Demand& demand,
                        const std::stop_token& stop);
  double elapsed() const;

  std::shared_ptr<Remote> remote_;
  Caller caller_;
  std::chrono::steady_clock::time_point started_;
  std::string salt_;
  std::mutex mutex_;
  std::optional<ScratchFolder> scratch_;
  std::optional<JobSlots> slots_;
  std::exception_ptr failure_;
};

} // namespace nvcc_lite
