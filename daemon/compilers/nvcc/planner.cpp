#include "compilers/nvcc/planner.h"

#include "compilers/nvcc/plan_reader.h"
#include "compilers/shared/command_key.h"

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

// Only an arch older than all that the toolkit knows is retired; a newer one is a real mistake.
Words drop_retired(Job& job, NvccCommand& command) {
  std::optional<unsigned> oldest;
  for (const std::string& name :
       split(job.ask(job.request.arguments[0], {"--list-gpu-arch"}).diagnostics.out)) {
    if (const auto arch = Arch::parse(name)) {
      oldest = std::min(arch->number, oldest.value_or(arch->number));
    }
  }
  Words dropped;
  std::vector<NvccFlag> kept = command.flags;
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
    return {};
  }
  command.flags = std::move(kept);
  return dropped;
}

void apply_base_dir(const Request& request, const std::string& source, Plan& plan) {
  const std::string relative = relative_to_base(request, source);
  const auto rewrite = [&](HostCall& call) {
    for (HostFlag& flag : call.flags) {
      if (flag.effect == HostEffect::input || flag.effect == HostEffect::search_folder ||
          flag.effect == HostEffect::forced_header) {
        flag.value = relative_to_base(request, flag.value);
      }
    }
  };
  for (DevicePlan& device : plan.devices) {
    rewrite(device.pass);
    device.cicc.set("--orig_src_file_name", relative);
  }
  if (plan.host) {
    rewrite(plan.host->pass);
    rewrite(plan.host->compile);
    plan.host->cudafe.set("--orig_src_file_name", relative);
  }
  if (plan.listing_pass) {
    rewrite(*plan.listing_pass);
  }
  if (plan.fatbinary) {
    std::ranges::replace(plan.fatbinary->arguments, "--ident=" + source, "--ident=" + relative);
  }
}

} // namespace

void drop_retired_archs(Job& job, NvccCommand& command) {
  if (job.settings().archs.trims()) {
    drop_retired(job, command);
  }
}

Plan ask_for_plan(Job& job, NvccCommand& command, Reply& otherwise) {
  const Request& request = job.request;
  const PlanContext context{job.scratch().new_folder(), command.source, command.outputs.file,
                            request.environment};
  const auto dry_run = [&] {
    Words arguments{"--dryrun", "--keep", "--keep-dir", context.keep_folder};
    append(arguments, command.arguments_without({NvccEffect::unkeyed}));
    return job.ask(request.arguments[0], arguments);
  };
  ProcessResult result = dry_run();
  std::string notice;
  if (job.settings().archs.trims() && !result.succeeded()) {
    job.record.trimmed = drop_retired(job, command);
    if (!job.record.trimmed.empty()) {
      notice = fmt::format("nvcc-lite: dropped {}, which this toolkit has retired\n",
                           join(job.record.trimmed, ", "));
      otherwise.err = notice;
      otherwise.arguments = {request.arguments[0]};
      append(otherwise.arguments, command.arguments_without({}));
      result = dry_run();
    }
  }
  if (!result.succeeded()) {
    throw Abandoned({Bypass::compile_failed, "nvcc gives no plan"});
  }
  Expected<Plan> plan = read_plan(result.diagnostics.out + result.diagnostics.err, context);
  if (!plan) {
    throw Abandoned(plan.refusal());
  }
  plan->notices.insert(0, notice);
  apply_base_dir(request, command.source, *plan);
  return std::move(*plan);
}

} // namespace nvcc_lite
