#include "server/service.h"

#include "compilers/compile.h"
#include "compilers/shared/forwarder.h"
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

class Counted {
public:
  explicit Counted(std::atomic<unsigned>& count) : count_(count) { ++count_; }
  Counted(const Counted&) = delete;
  ~Counted() { --count_; }

private:
  std::atomic<unsigned>& count_;
};

} // namespace

Service::Service(std::string cache_dir, Janitor& janitor)
    : cache_dir_(std::move(cache_dir)),
      engine_(CacheLayout(cache_dir_),
              [&janitor](const std::string& temp_dir) { return janitor.scratch_below(temp_dir); }),
      books_(CacheLayout(cache_dir_), engine_) {}

Service::~Service() {
  engine_.idle.close();
  settle();
}

Reply Service::answer(Request request, const Caller& caller) {
  if (!request.arguments.empty()) {
    std::string& compiler = request.arguments[0];
    compiler = forwarded_to(compiler, request.environment).value_or(compiler);
  }
  if (request.command == Command::compile) {
    return compile(request, caller);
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

Reply Service::compile(const Request& request, const Caller& caller) {
  const Settings& settings = request.settings;
  const Counted counted(compiling_);
  const IdleQueue::Busy busy(engine_.idle);
  engine_.scheduler.set_limits({settings.jobs == 0 ? cores_ : settings.jobs, settings.max_memory});
  books_.use(settings);
  if (settings.umask) {
    umask(*settings.umask);
  }
  Job job(engine_, request, remotes_.open(settings, request.environment), caller);
  Reply reply = nvcc_lite::compile(job);
  books_.note(std::move(job.record), settings);
  return reply;
}

std::string Service::administer(const Request& request, const Caller& caller) {
  const Settings& settings = request.settings;
  const StoreLimits limits{settings.max_size, settings.max_files};
  switch (request.command) {
  case Command::status:
    return status();
  case Command::flush:
    books_.flush();
    return {};
  case Command::settle:
  case Command::stop:
    settle();
    return {};
  case Command::clear:
    engine_.store.sweep(limits, 0);
    return {};
  case Command::cleanup:
    engine_.store.sweep(limits);
    return {};
  case Command::evict_older:
    engine_.store.sweep(limits, request.age_seconds);
    return {};
  case Command::doctor: {
    Job job(engine_, request, nullptr, caller);
    return to_json(examine(job, remotes_));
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
  const Scheduler::Status steps = engine_.scheduler.status();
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
               {"requests", compiling_.load()},
               {"waiting", steps.waiting},
               {"uploads", remotes_.pending()},
               {"idle_tasks", engine_.idle.size()},
               {"running", running}});
}

} // namespace nvcc_lite
