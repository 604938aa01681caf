#include "compilers/nvcc/device/device_passes.h"

#include "compilers/nvcc/device/device_side.h"

#include <numeric>

namespace nvcc_lite {

DevicePasses::DevicePasses(const Unit& unit, const ResultCache& results,
                           const std::optional<PruningRules>& rules, const Pace& pace)
    : unit_(unit), passes_(unit.plan.devices.size()), prepared_(passes_.size()),
      verdicts_(passes_.size()), tasks_(pace.stop) {
  const Plan& plan = unit.plan;
  for (std::size_t index = 0; index < passes_.size(); ++index) {
    const DevicePlan& device = plan.devices[index];
    if (device.use != DevicePlan::Use::none || (plan.host && plan.host->stub_device == index)) {
      passes_[index] =
          std::make_unique<Pass>(unit, results, device.pass, label_of(device.arch), rules);
      prepared_[index] = tasks_.start(
          [pass = passes_[index].get(), own = Pace{tasks_.stop(), pace.seconds_after}] {
            return pass->prepare(own);
          });
    }
  }
}

// The oldest arch goes first, as what it has checked is then known to the others.
void DevicePasses::start_checks(const Pace& pace) {
  std::vector<std::size_t> order(passes_.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(
      order, {}, [&](std::size_t index) { return unit_.plan.devices[index].arch.number; });
  std::shared_future<Result<Verdict>> older;
  for (const std::size_t index : order) {
    if (unit_.plan.devices[index].wanted()) {
      older = verdicts_[index] = tasks_.start(
          [this, index, older, own = Pace{tasks_.stop(), pace.seconds_after}]() -> Result<Verdict> {
            TRY_LET(ready, pass(index));
            TRY_LET(inherited, older.valid() ? older.get() : Verdict());
            TRY_LET(verdict,
                    inherited.doubt ? inherited : check_device_code(unit_, index, *ready, own));
            TRY(ready->accept(verdict));
            return verdict;
          });
    }
  }
}

Result<Pass*> DevicePasses::pass(std::size_t device) const {
  TRY(prepared_[device].get());
  return passes_[device].get();
}

Result<Pass*> DevicePasses::checked(std::size_t device) const {
  TRY(verdicts_[device].valid() ? verdicts_[device].get() : Verdict());
  return pass(device);
}

Result<std::vector<Pass*>> DevicePasses::all() const {
  std::vector<Pass*> ready;
  for (std::size_t index = 0; index < passes_.size(); ++index) {
    if (has(index)) {
      TRY_LET(each, pass(index));
      ready.push_back(each);
    }
  }
  return ready;
}

} // namespace nvcc_lite
