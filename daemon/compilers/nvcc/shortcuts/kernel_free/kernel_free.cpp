#include "compilers/nvcc/shortcuts/kernel_free/kernel_free.h"

namespace nvcc_lite {
namespace {

// With any other, ptxas may have something to say even of empty code.
bool is_silent_flag(std::string_view word) {
  return starts_with_any(word, {step_folder, "-arch=", "--fmad"}) ||
         is_one_of(word, {"-m64", "-o", "-O0", "-O1", "-O2", "-O3", "-w", "--generate-line-info",
                          "--warning-as-error", "false", "true"});
}

} // namespace

std::optional<std::string> kernel_free_obstacle(const Unit& unit, const Text& host) {
  const Plan& plan = unit.plan;
  if (!unit.call.settings.takes(Shortcut::kernel_free)) {
    return unit.call.settings.host_route ? "the setting shortcuts_off" : "the setting host_route";
  }
  if (plan.is_device_linked()) {
    return "relocatable device code or LTO";
  }
  if (plan.keeps_unused_device_code()) {
    return "-G or --keep-device-functions";
  }
  // No sample could show that such a flag leaves cicc with nothing to say of this unit.
  if (plan.has_unknown_front_end_flags()) {
    return "a flag of cudafe++ or cicc that is not known";
  }
  for (const Assembly& assembly : plan.assemblies) {
    for (const std::string& word : assembly.ptxas.arguments) {
      if (!is_silent_flag(word)) {
        return "the flag " + word + " of ptxas";
      }
    }
  }
  return host.evidence.sign;
}

std::optional<std::string> obstacle_in_device_text(const Text& device, const Text& host) {
  if (device.evidence.sign) {
    return device.evidence.sign;
  }
  if (device.evidence.users_tokens != host.evidence.users_tokens) {
    return "code that depends on the arch";
  }
  return std::nullopt;
}

ToolCall with_warnings_of_cicc(ToolCall cudafe) {
  // "Declared but never referenced" and "set but never used". The user's own flags overrule it.
  cudafe.arguments.insert(cudafe.arguments.begin(), "--diag_warning=177,550");
  return cudafe;
}

bool speaks_for_cicc(const Result<StepResult>& cudafe) {
  if (cudafe) {
    return cudafe->diagnostics.empty();
  }
  // nvcc would stop at the same error, unless the flag has added to it.
  const std::optional<Rejection>& rejection = cudafe.failure().rejection;
  return !rejection ||
         !contains_any(rejection->diagnostics.err, {"never referenced", "never used"});
}

} // namespace nvcc_lite
