#include "compilers/compile.h"
#include "compilers/nvcc/device/fingerprint.h"
#include "compilers/nvcc/plan/gpus.h"
#include "compilers/nvcc/plan/planner.h"
#include "compilers/shared/identify.h"

#include <fmt/core.h>

namespace nvcc_lite {
namespace {

using Level = Finding::Level;
using Findings = std::vector<Finding>;

Finding examine_gpus(const Invocation& call) {
  const Settings& settings = call.settings;
  Words names;
  for (const Arch& gpu : detected_gpus(call)) {
    names.push_back(label_of(gpu));
  }
  if (!names.empty()) {
    return {"GPUs", settings.archs.trims() ? Level::ok : Level::note, join(names, ", "),
            settings.archs.trims() ? ""
                                   : "give the launcher --archs=auto to compile for these alone"};
  }
  return settings.archs.detected
             ? Finding{"GPUs", Level::problem, "none is found, so archs=auto trims nothing",
                       "install the driver, or name the targets, as in NVCC_LITE_ARCHS=86"}
             : Finding{"GPUs", Level::note, "none is found; none is needed to compile"};
}

Result<std::string> release_of(const Workshop& shop) {
  TRY_LET(answer, ask_nvcc(shop, {"--version"}));
  const std::string_view text = answer.out;
  std::string_view rest = text.substr(std::min(text.find("release "), text.size()));
  return std::string(take_line(rest));
}

Result<Findings> examine_nvcc(const Workshop& shop) {
  const Invocation& call = shop.use.call;
  const std::string& nvcc = call.arguments[0];
  const std::string source = shop.steps.blob("").path;
  TRY_LET(command, read_nvcc_command({nvcc, "-x", "cu", "-c", source, "-o", source + ".o"}, call));
  TRY(command.understand());
  TRY_LET(plan, Planner(shop, command).plan());
  TRY_LET(toolkit, find_toolkit(shop, plan));
  TRY_LET(release, release_of(shop));
  TRY_LET(abilities, find_abilities(shop, toolkit, plan));
  const Settings& settings = call.settings;
  const auto fast_path = [&](const char* name, bool wanted, const char* variable, bool works) {
    return !wanted ? Finding{"fast path", Level::note, fmt::format("{} is off", name),
                             fmt::format("unset {}", variable)}
           : works ? Finding{"fast path", Level::ok, fmt::format("{} is on", name)}
                   : Finding{"fast path", Level::note,
                             fmt::format("{} is off: this toolkit fails its self-check", name),
                             "none is needed: builds are right without it"};
  };
  return Findings{
      {"toolkit", Level::ok, nvcc + ", " + release},
      {"host compiler", Level::ok, toolkit.host.tool.path + ", " + toolkit.host.version},
      fast_path("reuse after comments and moved lines", settings.cutoffs, "NVCC_LITE_CUTOFFS",
                abilities.ignores_layout),
      fast_path("the device fingerprint", settings.cutoffs, "NVCC_LITE_CUTOFFS",
                fingerprint_works(shop, toolkit, plan)),
      fast_path("the kernel-free route", settings.host_route, "NVCC_LITE_HOST_ROUTE", true)};
}

Result<Findings> examine_program(const Workshop& shop, const std::string& path) {
  const CompilerKind kind = identify(path);
  if (kind == CompilerKind::other) {
    return Failure{Bypass::other_compiler, path};
  }
  shop.inputs.begin();
  if (kind == CompilerKind::nvcc) {
    return examine_nvcc(shop);
  }
  TRY_LET(compiler, probe_host_compiler(shop, path, {}, "empty.c"));
  return Findings{{"host compiler", Level::ok, path + ", " + compiler.version}};
}

} // namespace

Findings examine_compiler(const Workshop& shop) {
  const Invocation& call = shop.use.call;
  Findings findings{
      {"toolkit", Level::note, "nvcc is not on PATH", "to check one, give its path to doctor"}};
  if (!call.arguments.empty()) {
    const Result<Findings> found = examine_program(shop, call.arguments[0]);
    findings =
        found
            ? *found
            : Findings{
                  {"toolkit", Level::problem,
                   fmt::format("calls of {} are not cached: {} ({})", call.arguments[0],
                               describe(found.failure().reason), found.failure().detail),
                   "check that it compiles a file by itself, and name compilers and not scripts"}};
  }
  findings.push_back(examine_gpus(call));
  return findings;
}

} // namespace nvcc_lite
