#include "compilers/nvcc/device/device_run.h"

#include "compilers/shared/failures.h"

namespace nvcc_lite {

DeviceRun::DeviceRun(const Unit& unit, const DevicePasses& passes, DeviceSide& side,
                     const std::stop_token& stop)
    : unit_(unit), passes_(passes), side_(side), fronts_(unit.plan.devices.size()), tasks_(stop) {}

Result<StepResult> DeviceRun::run_front(std::size_t device) {
  const Plan& plan = unit_.plan;
  TRY_LET(pass, passes_.checked(device));
  if (plan.devices[device].use == DevicePlan::Use::none) {
    return side_.stub(device, *pass, std::nullopt, false, {tasks_.stop()});
  }

  const bool gives_stub = plan.host && plan.host->stub_device == device;
  return side_.compile(device, *pass,
                       {tasks_.stop(), gives_stub ? unit_.seconds_of(StepKind::host, 1) : 0});
}

const DeviceRun::Future& DeviceRun::front(std::size_t device) {
  if (!fronts_[device].valid()) {
    fronts_[device] = tasks_.start([this, device] { return run_front(device); });
  }
  return fronts_[device];
}

Result<bool> DeviceRun::is_empty(Transcript& transcript) {
  const Plan& plan = unit_.plan;
  std::map<Digest, std::size_t> leaders;
  std::vector<std::pair<std::size_t, std::size_t>> with_leader;
  for (std::size_t device = 0; device < plan.devices.size(); ++device) {
    if (passes_.has(device)) {
      TRY_LET(pass, passes_.checked(device));
      const auto leader =
          plan.devices[device].wanted()
              ? leaders.try_emplace(pass->text_in_use().summary.tokens, device).first->second
              : device;
      front(with_leader.emplace_back(device, leader).second);
    }
  }
  std::vector<std::pair<unsigned, Future>> asked;
  for (const auto& [device, leader] : with_leader) {
    const Result<StepResult>& first = front(leader).get();
    const Future& own = front(first && first->diagnostics.empty() ? leader : device);
    if (!own.get() || !is_empty_device_code(*own.get(), plan.names)) {
      return false;
    }
    asked.emplace_back(plan.devices[device].cicc.order, own);
  }
  TRY(await_in_order(std::move(asked), transcript));
  return true;
}

void DeviceRun::start() {
  const Plan& plan = unit_.plan;
  if (std::exchange(started_, true)) {
    return;
  }
  for (std::size_t device = plan.devices.size(); device-- > 0;) {
    if (passes_.has(device)) {
      front(device);
    }
  }
  for (const Assembly& assembly : plan.assemblies) {
    assemblies_.push_back(
        tasks_.start([this, &assembly, compiled = front(assembly.device)]() -> Result<StepResult> {
          TRY_LET(result, compiled.get());
          return side_.assemble(assembly, result.output(unit_.plan.names.ptx()), {tasks_.stop()});
        }));
  }
}

Result<Blob> DeviceRun::stub(bool current_lines) {
  const std::size_t device = unit_.plan.host->stub_device;
  TRY_LET(pass, passes_.checked(device));
  TRY_LET(compiled, front(device).get());
  TRY_LET(result,
          side_.stub(device, *pass, stub_.value_or(compiled), current_lines, {tasks_.stop()}));
  stub_ = result;
  return result.output(unit_.plan.names.stub());
}

Status DeviceRun::await_in_order(std::vector<std::pair<unsigned, Future>> steps,
                                 Transcript& transcript) const {
  std::ranges::sort(steps, {}, &std::pair<unsigned, Future>::first);
  for (const auto& [order, step] : steps) {
    TRY(transcript.note(order, step.get()));
  }
  return Done();
}

Result<std::vector<Blob>> DeviceRun::finish(Transcript& transcript) {
  const Plan& plan = unit_.plan;
  std::vector<std::pair<unsigned, Future>> steps;
  for (std::size_t device = 0; device < plan.devices.size(); ++device) {
    if (passes_.has(device)) {
      steps.emplace_back(plan.devices[device].cicc.order, fronts_[device]);
    }
  }
  for (std::size_t index = 0; index < plan.assemblies.size(); ++index) {
    steps.emplace_back(plan.assemblies[index].ptxas.order, assemblies_[index]);
  }
  TRY(await_in_order(std::move(steps), transcript));

  const auto cubin = [&](std::size_t index) {
    return assemblies_[index].get()->output(plan.names.cubin());
  };
  if (!plan.fatbinary) {
    const bool assembled = !plan.assemblies.empty() && plan.assemblies[0].ptxas.value_of("-o");
    return std::vector{assembled ? cubin(0)
                                 : fronts_[0].get()->output(plan.devices[0].products[0])};
  }
  std::vector<Blob> images;
  images.reserve(plan.images.size());
  for (const Image& image : plan.images) {
    images.push_back(image.kind == Image::Kind::cubin
                         ? cubin(image.assembly)
                         : fronts_[image.device].get()->output(image.kind == Image::Kind::ptx
                                                                   ? plan.names.ptx()
                                                                   : plan.names.lto()));
  }
  return images;
}

} // namespace nvcc_lite
