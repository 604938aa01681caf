// One run of a resumable step on this machine: from a parked process if there is one, and parking
// copies of itself where that is likely to pay.
#pragma once

#include "common/protocol/invocation.h"
#include "engine/parking/lot.h"
#include "engine/step/trace.h"

namespace nvcc_lite {

class ResumableRun {
public:
  struct Means {
    ParkingLot& lot;
    Scheduler& scheduler;
    const Cache& cache;
    bool has_huge_pages; // Without them, parking slows a run by a fifth.
  };

  // The step's inputs are in `launch.own_folder`, and `launch` gets the library. It may wait for
  // another run to park, so call it before the step queues. Throws Cancelled.
  ResumableRun(Means means, const Invocation& call, const Step& step, Launch& launch,
               const Demand& demand, const std::stop_token& stop);

  // For Supervision::start.
  pid_t start(const Launch& what, const Channels& channels);

  // These hold once it has started.
  double resumed_share() const;
  double skipped_seconds() const { return origin_ ? origin_->cpu_seconds : 0; }
  std::optional<EarlyEnd> early_end(const Cost& cost) const;

private:
  bool has_real_names_;
  ParkingLot::Ticket ticket_;
  std::optional<ParkingLot::Bay> origin_;
  ParkableRun run_;
};

} // namespace nvcc_lite
