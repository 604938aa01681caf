#include "compilers/nvcc/compile.h"

#include "compilers/nvcc/build.h"
#include "compilers/nvcc/gpus.h"
#include "compilers/nvcc/plain_run.h"
#include "compilers/nvcc/planner.h"
#include "compilers/nvcc/trimming.h"

namespace nvcc_lite {
namespace {

Product build(Job& job, const NvccCommand& command, const Plan& full, const Targets& targets,
              WholeCache& whole) {
  const Expected<NvccCommand> again = read_nvcc_command(job.request.arguments, job.request);
  if (!again || again->options_texts != command.options_texts) {
    throw Abandoned({Bypass::hidden_input, "an options file changed during the compile"});
  }
  const Toolkit toolkit = find_toolkit(job, full);
  const Plan plan = trim(full, targets);
  job.record.archs = archs_of(plan);
  job.record.device_linked = plan.is_linked();
  for (const std::string& arch : archs_of(full)) {
    if (!has(job.record.archs, arch)) {
      job.record.trimmed.push_back(arch);
    }
  }
  if (job.record.trimmed.empty() && plan.images.size() < full.images.size()) {
    job.record.trimmed.emplace_back("ptx");
  }
  return build_unit(job, plan, toolkit, whole, !command.names({"-MMD"}));
}

} // namespace

Expected<Reply> compile_with_nvcc(Job& job, Reply& otherwise) {
  Expected<NvccCommand> command = read_nvcc_command(job.request.arguments, job.request);
  if (!command) {
    return command.refusal();
  }
  if (auto refusal = begin_unit(job, command->source, command->outputs)) {
    return *refusal;
  }
  const Settings& settings = job.settings();
  const Targets targets = resolve_targets(
      settings.archs, settings.archs.detected ? detected_gpus() : std::vector<Arch>());
  Key variant("result");
  variant.add("archs", targets.text()).add_switch("trimming", settings.archs.trims());
  variant.add_switch("host_route", settings.host_route).add_switch("cutoffs", settings.cutoffs);

  // Only nvcc knows what -arch=native stands for, and what it has to say of it.
  Words native;
  if (command->wants_native_arch()) {
    const Plan plan = ask_for_plan(job, *command, otherwise);
    native = archs_of(plan);
    native.push_back(plan.notices);
  }
  WholeCache whole(job, command->key(job, native), std::move(variant));
  std::optional<Product> product = whole.find();
  if (!product) {
    whole.begin_compile();
    const Plan plan = ask_for_plan(job, *command, otherwise);
    product = build(job, *command, plan, targets, whole);
  }
  if (chosen_for_verifying(job)) {
    drop_retired_archs(job, *command);
    const auto plain = plain_nvcc_run(job, *command, *product);
    if (auto refusal = plain ? verify(job, *product, *plain, otherwise) : std::nullopt) {
      return *refusal;
    }
  }
  return reply_with(std::move(*product), command->outputs, DepfileStyle::nvcc);
}

} // namespace nvcc_lite
