#include "compilers/compile.h"

#include "compilers/nvcc/gpus.h"
#include "compilers/nvcc/planner.h"
#include "compilers/nvcc/self_check.h"
#include "compilers/shared/identify.h"

#include <fmt/core.h>

namespace nvcc_lite {
namespace {

using Level = Finding::Level;

Finding examine_gpus(const Settings& settings) {
  Words names;
  for (const Arch& gpu : detected_gpus()) {
    names.push_back(label_of(gpu));
  }
  if (!names.empty()) {
    return {"GPUs", settings.archs.trims() ? Level::ok : Level::note, join(names, ", "),
            settings.archs.trims() ? "" : "set NVCC_LITE_ARCHS=auto to compile for these alone"};
  }
  return settings.archs.detected
             ? Finding{"GPUs", Level::problem, "none is found, so archs=auto trims nothing",
                       "install the driver, or name the targets, as in NVCC_LITE_ARCHS=86"}
             : Finding{"GPUs", Level::note, "none is found; none is needed to compile"};
}

std::string release_of(Job& job) {
  const std::string text = job.ask(job.request.arguments[0], {"--version"}).diagnostics.out;
  std::string_view rest =
      std::string_view(text).substr(std::min(text.find("release "), text.size()));
  return std::string(take_line(rest));
}

std::vector<Finding> examine_nvcc(Job& job) {
  const std::string& nvcc = job.request.arguments[0];
  const std::string source = job.scratch().new_blob("").path;
  Expected<NvccCommand> command =
      read_nvcc_command({nvcc, "-x", "cu", "-c", source, "-o", source + ".o"}, job.request);
  if (!command) {
    throw Abandoned(command.refusal());
  }
  Reply unused;
  const Plan plan = ask_for_plan(job, *command, unused);
  const Toolkit toolkit = find_toolkit(job, plan);
  const Settings& settings = job.settings();
  const auto fast_path = [&](const char* name, bool wanted, const char* variable, bool works) {
    return !wanted ? Finding{"fast path", Level::note, fmt::format("{} is off", name),
                             fmt::format("unset {}", variable)}
           : works ? Finding{"fast path", Level::ok, fmt::format("{} is on", name)}
                   : Finding{"fast path", Level::note,
                             fmt::format("{} is off: this toolkit fails its self-check", name),
                             "none is needed: builds are right without it"};
  };
  const auto cutoff = [&](const char* name, SelfCheck check) {
    return fast_path(name, settings.cutoffs, "NVCC_LITE_CUTOFFS",
                     passes(check, job, toolkit, plan));
  };
  return {{"toolkit", Level::ok, nvcc + ", " + release_of(job)},
          {"host compiler", Level::ok, toolkit.host.tool.path + ", " + toolkit.host.version},
          cutoff("reuse after comments and moved lines", SelfCheck::positions),
          cutoff("the device fingerprint", SelfCheck::fingerprint),
          fast_path("the kernel-free route", settings.host_route, "NVCC_LITE_HOST_ROUTE", true)};
}

std::vector<Finding> examine_program(Job& job) {
  if (job.request.arguments.empty()) {
    return {
        {"toolkit", Level::note, "nvcc is not on PATH", "to check one, give its path to doctor"}};
  }
  const std::string& path = job.request.arguments[0];
  try {
    switch (identify(path)) {
    case CompilerKind::nvcc:
      return examine_nvcc(job);
    case CompilerKind::gcc_like:
      return {{"host compiler", Level::ok,
               path + ", " + probe_host_compiler(job, path, {}, "empty.c").version}};
    default:
      throw Abandoned({Bypass::other_compiler, path});
    }
  } catch (const Abandoned& abandoned) {
    return {{"toolkit", Level::problem,
             fmt::format("calls of {} are not cached: {} ({})", path,
                         describe(abandoned.refusal.reason), abandoned.refusal.detail),
             "check that it compiles a file by itself, and name compilers and not scripts"}};
  }
}

} // namespace

std::vector<Finding> examine_compiler(Job& job) {
  std::vector<Finding> findings = examine_program(job);
  findings.push_back(examine_gpus(job.settings()));
  return findings;
}

} // namespace nvcc_lite
