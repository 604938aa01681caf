#include "server/service.h"

#include "common/stats/notices.h"
#include "common/util/cache_layout.h"
#include "common/util/paths.h"
#include "common/util/programs.h"
#include "compilers/compile.h"
#include "compilers/shared/forwarder.h"
#include "engine/results/last_compile.h"
#include "server/doctor.h"

#include <nlohmann/json.hpp>
#include <spdlog/spdlog.h>

#include <sys/stat.h>

namespace nvcc_lite {
namespace {

using nlohmann::json;

std::string dump(const json& value) {
  return value.dump(-1, ' ', false, json::error_handler_t::replace);
}

std::string to_json(const std::vector<Finding>& findings) {
  constexpr std::array levels{"ok", "note", "problem"};
  json list = json::array();
  for (const Finding& finding : findings) {
    list.push_back({{"topic", finding.topic},
                    {"level", levels.at(static_cast<std::size_t>(finding.level))},
                    {"text", finding.text},
                    {"remedy", finding.remedy}});
  }
  return dump(list);
}

std::string to_json(const std::vector<NamedKey>& keys) {
  json list = json::array();
  for (const NamedKey& key : keys) {
    json fields = json::array();
    for (const KeyField& field : key.key) {
      fields.push_back({{"label", field.label}, {"value", field.value}});
    }
    list.push_back({{"name", key.name}, {"fields", fields}});
  }
  return dump(list);
}

class Counted {
public:
  explicit Counted(std::atomic<unsigned>& count) : count_(count) { ++count_; }
  Counted(const Counted&) = delete;
  ~Counted() { --count_; }

private:
  std::atomic<unsigned>& count_;
};

} // namespace

Service::Service(std::string cache_dir, std::string program, Janitor& janitor)
    : cache_dir_(std::move(cache_dir)), program_(std::move(program)),
      state_(CacheLayout(cache_dir_), janitor), books_(CacheLayout(cache_dir_), state_) {}

Service::~Service() {
  bypasses_.reset();
  settle();
}

Reply Service::answer(Request request, const Caller& caller) {
  Invocation& call = request.call;
  call.daemon_program = program_;
  if (!call.arguments.empty() && request.command != Command::keys) {
    call.arguments[0] =
        forwarded_to(call.arguments[0], call.environment).value_or(call.arguments[0]);
  }
  if (request.command == Command::compile) {
    return compile(call, caller);
  }
  Reply reply;
  try {
    reply.out = administer(request, caller);
  } catch (const std::exception& error) {
    reply.exit_status = 1;
    reply.err = error.what();
  }
  return reply;
}

Reply Service::compile(const Invocation& call, const Caller& caller) {
  const Settings& settings = call.settings;
  const Counted counted(compiling_);
  // The threads that this one starts inherit the cores.
  call.surroundings.keep_thread_on_cores();
  // usable_cores reads files, so it is asked again only for a caller that has other cores.
  const unsigned cores = call.surroundings.cores.size() == cores_ ? cores_ : usable_cores();
  state_.scheduler.set_limits({settings.jobs == 0 ? cores : settings.jobs, settings.max_memory});
  books_.use(settings);
  // Entries get their modes one by one. This is for the counters and the journal.
  umask(settings.umask.value_or(call.surroundings.umask));
  Workplace workplace(state_, call, remotes_.open(settings, call.environment), caller);
  Reply reply = nvcc_lite::compile(workplace.use, workplace.steps, workplace.inputs,
                                   workplace.trace, workplace.history, state_.compilers);
  if (reply.action != Reply::Action::run_parts) {
    note(workplace.trace.record(), call, caller, reply);
  }
  return reply;
}

void Service::note(CompileRecord record, const Invocation& call, const Caller& caller,
                   const Reply& reply) {
  for (const std::string& wrapper : split(call.environment.get(wrappers_variable))) {
    bypasses_->forget(parse_number<pid_t>(wrapper).value_or(0));
  }
  bypasses_->note_ended();
  if (record.early_end) {
    record.early_end->include = normal_path(call.folder, record.early_end->include);
  }
  if (!record.untrimmed.empty()) {
    Notices(call.settings).keep("a unit was not trimmed: " + record.untrimmed);
  }
  if (record.bypass) {
    record.command = call.arguments;
    record.folder = call.folder;
  }
  if (reply.action == Reply::Action::finish) {
    books_.note(std::move(record), call.settings);
  } else {
    bypasses_->time(caller.pid, std::move(record),
                    [this, settings = call.settings](CompileRecord timed) {
                      books_.note(std::move(timed), settings);
                    });
  }
}

std::string Service::administer(const Request& request, const Caller& caller) {
  const Settings& settings = request.call.settings;
  const StoreLimits limits{settings.max_size, settings.max_files};
  bypasses_->note_ended();
  switch (request.command) {
  case Command::status:
    return status();
  case Command::flush:
    books_.flush();
    return {};
  case Command::settle:
  case Command::stop:
    // Only a caller that has found unsent uploads sends its variables, which hold the credentials.
    if (!request.call.environment.entries.empty()) {
      remotes_.resume_uploads(settings, request.call.environment);
    }
    settle();
    return {};
  case Command::clear:
    state_.store.sweep(limits, 0);
    return {};
  case Command::cleanup:
    state_.store.sweep(limits);
    return {};
  case Command::evict_older:
    state_.store.sweep(limits, request.age_seconds);
    return {};
  case Command::keys: {
    const Words& names = request.call.arguments;
    return to_json(last_keys(Cache(state_.store, nullptr, state_.counters, settings),
                             {names.at(0), names.at(1)}));
  }
  case Command::doctor: {
    Workplace workplace(state_, request.call, nullptr, caller);
    return to_json(examine(workplace, state_.compilers, remotes_));
  }
  default:
    throw FormatError("the command is not known");
  }
}

void Service::settle() {
  remotes_.drain();
  books_.enforce_limits();
  books_.flush();
}

std::string Service::status() {
  const Scheduler::Status steps = state_.scheduler.status();
  json running = json::array();
  for (const auto& [demand, seconds] : steps.running) {
    running.push_back({{"source", demand.source},
                       {"step", demand.step},
                       {"arch", demand.arch},
                       {"seconds", seconds}});
  }
  const std::chrono::duration<double> uptime = std::chrono::steady_clock::now() - started_;
  return dump({{"pid", getpid()},
               {"version", NVCC_LITE_VERSION},
               {"cache_dir", cache_dir_},
               {"uptime_seconds", uptime.count()},
               {"resident_bytes", resident_bytes()},
               {"jobs", steps.jobs},
               {"memory_budget_bytes", steps.budget},
               {"memory_reserved_bytes", steps.reserved},
               {"parked", state_.parking.count()},
               {"parked_bytes", state_.parking.bytes()},
               {"kept_page_bytes", state_.pages.bytes()},
               {"requests", compiling_.load()},
               {"waiting", steps.waiting},
               {"uploads", remotes_.pending()},
               {"running", running}});
}

} // namespace nvcc_lite
