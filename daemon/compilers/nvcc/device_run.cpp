#include "compilers/nvcc/device_run.h"

namespace nvcc_lite {

DeviceRun::DeviceRun(const Unit& unit, const DevicePasses& passes, DeviceSide& side,
                     bool may_be_empty)
    : unit_(unit), passes_(passes), side_(side), may_be_empty_(may_be_empty), skips_(passes.size()),
      fronts_(passes.size()), assemblies_(unit.plan.assemblies.size()), tasks_(unit.job) {
  for (std::size_t device = passes.size(); device-- > 0;) {
    if (passes[device]) {
      start(device);
    }
  }
}

DeviceRun::~DeviceRun() {
  ending_.request_stop();
}

std::optional<CachedStep> DeviceRun::run_front(std::size_t device) {
  const Plan& plan = unit_.plan;
  Pass& pass = *passes_[device];
  if (!plan.devices[device].wanted) {
    return side_.stub(device, pass, std::nullopt, false);
  }
  const std::stop_source skip = skips_[device];
  const std::stop_callback on_ending(ending_.get_token(), [&] { skip.request_stop(); });
  const bool gives_stub = plan.host && plan.host->stub_device == device;
  try {
    return side_.compile(device, pass, gives_stub ? unit_.job.expected_seconds({"host"}, 1) : 0,
                         skip.get_token());
  } catch (const Cancelled&) {
    if (!skip.stop_requested()) {
      throw;
    }
    return std::nullopt;
  }
}

void DeviceRun::start(std::size_t device) {
  const Plan& plan = unit_.plan;
  fronts_[device] = tasks_.start([this, device, &plan, may_be_empty = may_be_empty_] {
    std::optional<CachedStep> front = run_front(device);
    if (may_be_empty && front && plan.devices[device].wanted &&
        is_empty_device_code(front->result, plan.names)) {
      for (std::size_t other = 0; other < passes_.size(); ++other) {
        if (passes_[other] &&
            passes_[other]->summary().tokens == passes_[device]->summary().tokens) {
          skips_[other].request_stop();
        }
      }
    }
    return front;
  });
  for (std::size_t index = 0; index < plan.assemblies.size(); ++index) {
    if (plan.assemblies[index].device == device) {
      assemblies_[index] = tasks_.start([this, index, &plan, front = fronts_[device]] {
        return front.get()
                   ? std::optional(side_.assemble(plan.assemblies[index],
                                                  front.get()->result.output(plan.names.ptx()),
                                                  ending_.get_token()))
                   : std::nullopt;
      });
    }
  }
}

bool DeviceRun::is_empty() {
  const auto holds_code = [&](std::size_t device) {
    return passes_[device] && fronts_[device].get() &&
           !is_empty_device_code(fronts_[device].get()->result, unit_.plan.names);
  };
  bool empty = !holds_code(unit_.plan.host->stub_device);
  for (std::size_t device = 0; empty && device < passes_.size(); ++device) {
    empty = !holds_code(device);
  }
  return empty;
}

Blob DeviceRun::stub(bool placed) {
  const std::size_t device = unit_.plan.host->stub_device;
  stub_ = side_.stub(device, *passes_[device], stub_ ? stub_ : fronts_[device].get(), placed);
  return stub_->result.output(unit_.plan.names.stub());
}

std::vector<Blob> DeviceRun::finish(Transcript& transcript) {
  const Plan& plan = unit_.plan;
  // An arch that was skipped as empty still needs its image, if another one has code.
  may_be_empty_ = false;
  std::vector<std::size_t> skipped;
  for (std::size_t device = 0; device < passes_.size(); ++device) {
    if (passes_[device] && !fronts_[device].get()) {
      skipped.push_back(device);
    }
  }
  for (const std::size_t device : skipped) {
    skips_[device] = {};
    start(device);
  }
  for (std::size_t device = 0; device < passes_.size(); ++device) {
    if (plan.devices[device].wanted) {
      transcript[plan.devices[device].cicc.order] =
          fronts_[device].get().value().result.diagnostics();
    }
  }
  for (std::size_t index = 0; index < plan.assemblies.size(); ++index) {
    transcript[plan.assemblies[index].ptxas.order] +=
        assemblies_[index].get().value().result.diagnostics();
  }

  const auto cubin = [&](std::size_t index) {
    return assemblies_[index].get()->result.output(plan.names.cubin());
  };
  if (!plan.fatbinary) {
    const bool assembled = !plan.assemblies.empty() && plan.assemblies[0].ptxas.value_of("-o");
    return {assembled ? cubin(0) : fronts_[0].get()->result.output(plan.devices[0].products[0])};
  }
  std::vector<Blob> images;
  images.reserve(plan.images.size());
  for (const Image& image : plan.images) {
    images.push_back(image.kind == Image::Kind::cubin
                         ? cubin(image.assembly)
                         : fronts_[image.device].get()->result.output(image.kind == Image::Kind::ptx
                                                                          ? plan.names.ptx()
                                                                          : plan.names.lto()));
  }
  return images;
}

} // namespace nvcc_lite
