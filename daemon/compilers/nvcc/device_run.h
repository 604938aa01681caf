// The device steps of all of one unit's archs, running side by side.
#pragma once

#include "compilers/nvcc/device_side.h"
#include "engine/task_group.h"

namespace nvcc_lite {

// By device; null for one that is trimmed away and gives no stub.
using DevicePasses = std::vector<std::shared_ptr<Pass>>;

// Diagnostics by their step's place in the plan.
using Transcript = std::map<unsigned, Diagnostics>;

class DeviceRun {
public:
  // Starts the steps. With `may_be_empty`, an arch that turns out to have no device code ends the
  // work for the others that have the same text.
  DeviceRun(const Unit& unit, const DevicePasses& passes, DeviceSide& side, bool may_be_empty);
  ~DeviceRun(); // Ends whatever still runs.

  // Waits no longer than it takes to know. Only with `may_be_empty`.
  bool is_empty();

  Blob stub(bool placed);

  // Waits for all steps. Gives a file for each image, or else the plan's one result.
  std::vector<Blob> finish(Transcript& transcript);

private:
  std::optional<CachedStep> run_front(std::size_t device);
  void start(std::size_t device);

  const Unit& unit_;
  const DevicePasses& passes_;
  DeviceSide& side_;
  bool may_be_empty_;
  std::stop_source ending_;
  std::vector<std::stop_source> skips_;
  std::vector<std::shared_future<std::optional<CachedStep>>> fronts_; // Nothing if skipped.
  std::vector<std::shared_future<std::optional<CachedStep>>> assemblies_;
  std::optional<CachedStep> stub_;
  TaskGroup tasks_;
};

} // namespace nvcc_lite
