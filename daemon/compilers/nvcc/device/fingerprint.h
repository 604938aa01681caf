// Reuses a unit's PTX after an edit that left its device code alone, at the price of cicc's front
// end.
//
// The quick way serves an edit inside the bodies of host functions. Such a body can only
// instantiate templates, and the device code as C, which cicc writes anyway, shows every instance.
// So where that and the rest of the text are as before, so is the PTX.
//
// Other edits need the fingerprint: a hash of the unoptimised IR, free of positions. The C lacks
// attributes and pragmas. A cold compile does not take it. If the unit is slow enough for it to
// pay, the compile leaves a baseline: its text and its PTX, under a hash of the C. The baseline's
// fingerprint is taken by the first edit that leads to the same C.
#pragma once

#include "compilers/nvcc/unit/self_check.h"
#include "compilers/nvcc/unit/unit.h"

#include <future>

namespace nvcc_lite {

// Turns a run of cicc into one that stops before optimising, and writes the same stub.
Step as_front_end(Step cicc, StepKind kind);

// Self-checks: of that stub, and that the fingerprint ignores host code and sees attributes.
bool front_end_works(const Workshop& shop, const Toolkit& toolkit, const Plan& plan);
bool fingerprint_works(const Workshop& shop, const Toolkit& toolkit, const Plan& plan);

// Serves all the archs of one unit, from their several threads.
class Fingerprints {
public:
  // `front_end_seconds` is what parsing the unit costs.
  Fingerprints(const Unit& unit, double front_end_seconds)
      : unit_(unit), front_end_seconds_(front_end_seconds) {}

  // Runs `cicc`, unless its device code has been compiled before.
  Result<StepResult> run(const Step& cicc, const std::optional<Digest>& outside_host_bodies,
                         const Pace& pace);

private:
  struct Attempt {
    std::optional<StepResult> reused{};
    std::optional<Digest> digest{};
  };

  std::optional<StepResult> reuse_after_host_edit(const Step& cicc, const StepResult& earlier,
                                                  const Pace& pace);
  bool pays(double cicc_seconds) const;
  Attempt after_scout(const std::function<Attempt()>& try_it);
  Attempt try_reuse(const Step& cicc, const Pace& pace);
  Attempt attempt(const Step& cicc, const Pace& pace);
  void resolve_baseline(const Step& cicc, const Digest& device_c, const Pace& pace);
  Status note(const Step& cicc, const StepResult& result, const Attempt& attempt);

  const Unit& unit_;
  double front_end_seconds_;
  std::atomic_flag scouting_;
  std::promise<bool> scouted_;
  std::shared_future<bool> first_matched_ = scouted_.get_future();
};

} // namespace nvcc_lite
