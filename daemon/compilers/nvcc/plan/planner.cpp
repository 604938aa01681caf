#include "compilers/nvcc/plan/planner.h"

#include "compilers/nvcc/plan/plan_reader.h"
#include "compilers/shared/command_key.h"
#include "compilers/shared/step_kinds.h"

#include <fmt/core.h>

namespace nvcc_lite {
namespace {

Words archs_in(const NvccFlag& flag) {
  Words names = split(flag.effect == NvccEffect::archs ? flag.value : "", "=,[]\"\\ ");
  std::erase_if(names, [](const std::string& name) {
    return !starts_with_any(name, {"sm_", "compute_", "lto_"}) || !Arch::parse(name);
  });
  return names;
}

void apply_base_dir(const Invocation& caller, const std::string& source, Plan& plan) {
  const std::string relative = relative_to_base(caller, source);
  plan.source = relative;
  const auto rewrite = [&](HostCall& call) {
    for (HostFlag& flag : call.flags) {
      if (flag.effect == HostEffect::input || flag.effect == HostEffect::search_folder ||
          flag.effect == HostEffect::forced_header) {
        flag.value = relative_to_base(caller, flag.value);
      }
    }
  };
  for (DevicePlan& device : plan.devices) {
    rewrite(device.pass);
  }
  if (plan.host) {
    rewrite(plan.host->pass);
    rewrite(plan.host->compile);
  }
  if (plan.listing_pass) {
    rewrite(*plan.listing_pass);
  }
  if (plan.fatbinary) {
    std::ranges::replace(plan.fatbinary->arguments, "--ident=" + source, "--ident=" + relative);
  }
}

} // namespace

Result<Diagnostics> ask_nvcc(Prober& prober, const Words& arguments, const Words& keyed_files) {
  // nvcc runs the host compiler, which may be ccache under that name.
  Step step{step_label(StepKind::question),
            {prober.call().arguments[0]},
            Locality::question,
            keyed(arguments),
            {"CCACHE_DISABLE=1"}};
  step.keyed_files = keyed_files;
  TRY_LET(result, prober.ask(step));
  return std::move(result.diagnostics);
}

// Only an arch older than all that the toolkit knows is retired; a newer one is a real mistake.
void Planner::drop_retired_archs() {
  const auto listed = prober_.call().settings.archs.trims() ? ask_nvcc(prober_, {"--list-gpu-arch"})
                                                            : Diagnostics();
  std::optional<unsigned> oldest;
  for (const std::string& name : split(listed ? listed->out : "")) {
    if (const auto arch = Arch::parse(name)) {
      oldest = std::min(arch->number, oldest.value_or(arch->number));
    }
  }
  Words dropped;
  std::vector<NvccFlag> kept = command_.flags;
  std::erase_if(kept, [&](const NvccFlag& flag) {
    const Words names = archs_in(flag);
    const bool retired = !names.empty() && !flag.spelled.empty() &&
                         std::ranges::all_of(names, [&](const std::string& name) {
                           return Arch::parse(name)->number < oldest.value_or(0);
                         });
    if (retired) {
      append_new(dropped, label_of(*Arch::parse(names.back())));
    }
    return retired;
  });
  if (std::ranges::find(kept, NvccEffect::archs, &NvccFlag::effect) == kept.end()) {
    return;
  }
  command_.flags = std::move(kept);
  append(dropped_, dropped);
}

std::string Planner::notice() const {
  return fmt::format("dropped {}, which this toolkit has retired", join(dropped_, ", "));
}

Result<Plan> Planner::plan() {
  const Invocation& call = prober_.call();
  const PlanContext context{prober_.scratch().new_folder(), command_.source, command_.outputs.file,
                            call.environment};
  // The passes read the source too, under the name that base_dir gives it.
  Words keyed_files{command_.source};
  for (const NvccFlag& flag : command_.flags) {
    append(keyed_files, split(flag.effect == NvccEffect::options_file ? flag.value : "", ","));
  }
  const auto dry_run = [&] {
    Words arguments{"--dryrun", "--keep", "--keep-dir", context.keep_folder};
    append(arguments, command_.arguments_without({NvccEffect::unkeyed}));
    return ask_nvcc(prober_, arguments, keyed_files);
  };
  Result<Diagnostics> said = dry_run();
  if (!said && said.failure().rejection) {
    drop_retired_archs();
    said = dropped_.empty() ? said : dry_run();
  }
  if (!said) {
    return said.failure().rejection ? Failure{Bypass::compile_failed, "nvcc gives no plan"}
                                    : said.failure();
  }
  TRY_LET(plan, read_plan(said->out + said->err, context));
  apply_base_dir(call, command_.source, plan);
  return std::move(plan);
}

} // namespace nvcc_lite
