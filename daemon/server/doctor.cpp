#include "server/doctor.h"

#include "common/util/cache_layout.h"
#include "engine/schedule/machine.h"
#include "engine/schedule/task_scope.h"

#include <fmt/core.h>

#include <sys/statvfs.h>

namespace nvcc_lite {
namespace {

using Level = Finding::Level;

Finding examine_folder(const std::string& topic, const std::string& path, const char* variable) {
  constexpr std::uint64_t ample_bytes = 1'000'000'000;
  struct statvfs disk {};
  if (access(path.c_str(), W_OK) != 0 || statvfs(path.c_str(), &disk) != 0) {
    return {topic, Level::problem, path + " cannot be written",
            fmt::format("mend its permissions, or set {}", variable)};
  }
  const std::uint64_t free = disk.f_bavail * disk.f_frsize;
  const std::string text = fmt::format("{} has {} free", path, format_size(free));
  return free >= ample_bytes ? Finding{topic, Level::ok, text}
                             : Finding{topic, Level::problem, text,
                                       fmt::format("free some space, or set {}", variable)};
}

// The compiler says its version, or else a program that every system has.
Finding examine_execution(const Workplace& place) {
  const Invocation& call = place.use.call;
  const Step trial{{"trial"},
                   {call.arguments.empty() ? "/usr/bin/env" : call.arguments[0]},
                   Locality::closed,
                   {"--version"}};
  const std::string& url = call.settings.execution.url;
  const std::string remedy = "check the service and the remote_ settings; builds go on without it";
  TaskScope tasks(place.steps.stop());
  const auto result =
      tasks.start([&] { return place.farmed_out->remote.run(trial, {tasks.stop()}); });
  if (result.wait_for(std::chrono::seconds(45)) != std::future_status::ready) {
    return {"execution", Level::problem, url + ": no worker ran a trial step in 45 s", remedy};
  }
  try {
    return result.get() ? Finding{"execution", Level::ok,
                                  url + ": the worker " + place.trace.record().steps.back().worker +
                                      " ran a trial step"}
                        : Finding{"execution", Level::problem,
                                  url + ": " + result.get().failure().detail, remedy};
  } catch (const std::runtime_error& error) {
    return {"execution", Level::problem, url + ": " + error.what(), remedy};
  }
}

} // namespace

std::vector<Finding> examine(Workplace& place, CompilerMemory& memory, RemotePool& remotes) {
  const Settings& settings = place.use.call.settings;
  std::vector<Finding> findings = examine_compiler(place.use, place.steps, place.inputs, memory);
  findings.push_back(
      settings.read_only
          ? Finding{"cache", Level::note, settings.cache_dir + " is only read (read_only)"}
          : examine_folder("cache", CacheLayout(settings.cache_dir).root, "NVCC_LITE_DIR"));
  findings.push_back(examine_folder("scratch", settings.temp_dir, "NVCC_LITE_TEMP_DIR"));
  findings.push_back(
      {"machine", Level::ok,
       fmt::format("{} cores and {} of free memory", usable_cores(), format_size(free_memory()))});
  for (const RemotePool::Probe& probe : remotes.probe(settings, place.use.call.environment)) {
    if (probe.forbids) {
      findings.push_back(
          {"remote", Level::note, probe.url + " answers HTTP 403 for a missing key",
           "S3 does so without the right to list; elsewhere, check the credentials"});
      continue;
    }
    findings.push_back(probe.problem
                           ? Finding{"remote", Level::problem, probe.url + ": " + *probe.problem,
                                     "check the server and remote_storage; builds go on without it"}
                           : Finding{"remote", Level::ok, probe.url + " answers"});
  }
  if (settings.remote_storage.empty()) {
    findings.push_back({"remote", Level::ok, "no shared cache is set"});
  }
  if (place.farmed_out) {
    findings.push_back(examine_execution(place));
  }
  return findings;
}

} // namespace nvcc_lite
