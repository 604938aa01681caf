// What `doctor` says of a compiler. It is declared in compile.h.
#include "compilers/compile.h"
#include "compilers/nvcc/plan/planner.h"
#include "compilers/nvcc/shortcuts/fingerprint/fingerprint.h"
#include "compilers/nvcc/shortcuts/parking/parking.h"
#include "compilers/nvcc/shortcuts/positions/positions.h"
#include "compilers/nvcc/shortcuts/positions/renamed_files.h"
#include "compilers/shared/identify.h"

#include <fmt/core.h>

namespace nvcc_lite {
namespace {

using Level = Finding::Level;
using Findings = std::vector<Finding>;

Finding examine_gpus(const Invocation& call, NvccMemory& memory) {
  const Settings& settings = call.settings;
  Words names;
  for (const Arch& gpu : detected_gpus(call, memory.gpus)) {
    names.push_back(label_of(gpu));
  }
  if (names.empty() && settings.archs.detected) {
    return {"GPUs", Level::problem, "none is found, so archs=auto trims nothing",
            "install the driver, or name the targets, as in NVCC_LITE_ARCHS=86"};
  }
  if (names.empty()) {
    return {"GPUs", Level::note, "none is found; none is needed to compile"};
  }
  if (!settings.archs.trims()) {
    return {"GPUs", Level::note, join(names, ", "),
            "give the launcher --archs=auto to compile for these alone"};
  }
  return {"GPUs", Level::ok, join(names, ", ")};
}

Result<std::string> release_of(Prober& prober) {
  TRY_LET(answer, ask_nvcc(prober, {"--version"}));
  const std::string_view text = answer.out;
  std::string_view rest = text.substr(std::min(text.find("release "), text.size()));
  return std::string(take_line(rest));
}

Finding examine_shortcut(const Settings& settings, Shortcut shortcut, std::string_view what,
                         bool works) {
  if (!settings.takes(shortcut)) {
    std::string_view variable = "NVCC_LITE_SHORTCUTS_OFF";
    if (!has(settings.shortcuts_off, shortcut)) {
      variable = shortcut == Shortcut::kernel_free ? "NVCC_LITE_HOST_ROUTE" : "NVCC_LITE_CUTOFFS";
    }
    return {"fast path", Level::note, fmt::format("{} is off", what),
            fmt::format("unset {}", variable)};
  }
  if (!works) {
    return {"fast path", Level::note,
            fmt::format("{} is off: this toolkit fails its self-check", what),
            "none is needed: builds are right without it"};
  }
  return {"fast path", Level::ok, fmt::format("{} is on", what)};
}

Result<Findings> examine_nvcc(const CacheUse& use, StepRunner& steps, Prober& prober,
                              NvccMemory& memory) {
  const Invocation& call = use.call;
  const std::string& nvcc = call.arguments[0];
  const std::string source = steps.scratch().new_blob("").path;
  TRY_LET(command, read_nvcc_command({nvcc, "-x", "cu", "-c", source, "-o", source + ".o"}, call));
  TRY(command.understand());
  TRY_LET(plan, Planner(prober, command).plan());
  TRY_LET(toolkit, find_toolkit(prober, plan));
  TRY_LET(release, release_of(prober));
  const Unit unit{call, plan, toolkit, {}, {}, {}};
  SelfChecks checks(unit, use, steps, memory.self_checks);
  const Settings& settings = call.settings;
  return Findings{
      {"toolkit", Level::ok, nvcc + ", " + release},
      {"host compiler", Level::ok, toolkit.host.tool.path + ", " + toolkit.host.version},
      examine_shortcut(settings, Shortcut::positions, "reuse after comments and moved lines",
                       ignores_positions(settings, checks)),
      examine_shortcut(settings, Shortcut::positions, "sharing between checkouts under -lineinfo",
                       ignores_positions(settings, checks) && renaming_works(checks)),
      examine_shortcut(settings, Shortcut::fingerprint, "the device fingerprint",
                       fingerprint_works(checks)),
      examine_shortcut(settings, Shortcut::parking, "parking", parking_works(unit, checks)),
      examine_shortcut(settings, Shortcut::kernel_free, "the kernel-free route", true)};
}

Result<Findings> examine_program(const CacheUse& use, StepRunner& steps, Prober& prober,
                                 NvccMemory& memory) {
  const std::string& path = use.call.arguments[0];
  const CompilerKind kind = identify(path);
  if (kind == CompilerKind::other) {
    return Failure{Bypass::other_compiler, path};
  }
  if (kind == CompilerKind::nvcc) {
    return examine_nvcc(use, steps, prober, memory);
  }
  TRY_LET(compiler, probe_host_compiler(prober, path, {}, "empty.c"));
  return Findings{{"host compiler", Level::ok, path + ", " + compiler.version}};
}

Finding finding_of(const std::string& compiler, const Failure& failure) {
  const std::string why = fmt::format("{} ({})", describe(failure.reason), failure.detail);
  if (failure.reason == Bypass::unknown_flag || failure.reason == Bypass::unknown_plan) {
    return {"toolkit", Level::note,
            fmt::format("calls of {} are cached only as a whole, with no steps or trimming: {}",
                        compiler, why),
            "look for the cause in NVCC_PREPEND_FLAGS and NVCC_APPEND_FLAGS, or update nvcc-lite"};
  }
  return {"toolkit", Level::problem, fmt::format("calls of {} are not cached: {}", compiler, why),
          "check that it compiles a file by itself, and look at NVCC_PREPEND_FLAGS and "
          "NVCC_APPEND_FLAGS"};
}

} // namespace

Findings examine_compiler(const CacheUse& use, StepRunner& steps, InputLog& inputs,
                          CompilerMemory& memory) {
  const Invocation& call = use.call;
  Findings findings{
      {"toolkit", Level::note, "nvcc is not on PATH", "to check one, give its path to doctor"}};
  if (!call.arguments.empty()) {
    Prober prober(use, steps, inputs, memory.answers);
    const Result<Findings> found = examine_program(use, steps, prober, memory.nvcc);
    findings = found ? *found : Findings{finding_of(call.arguments[0], found.failure())};
  }
  findings.push_back(examine_gpus(call, memory.nvcc));
  return findings;
}

} // namespace nvcc_lite
