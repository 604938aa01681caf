// The device fingerprint: a hash of the unoptimised IR of a unit's device code, free of positions.
// Where it is as before, so is the PTX.
//
// A cold compile does not take it. If the unit is slow enough for it to pay, the compile leaves a
// baseline: its text and its PTX, under a hash of the device code as C, which cicc writes anyway.
// The baseline's fingerprint is taken when the daemon is idle, or else by the first edit that
// leads to the same C.
#pragma once

#include "compilers/nvcc/unit.h"

namespace nvcc_lite {

// Puts every line at line 1 of its file, without its folder or its indentation.
std::string pin_lines(std::string_view text);

// Turns a run of cicc into one that stops before optimising.
Step as_front_end(Step cicc, std::string_view name);
// The same, with nothing of the caller's paths. Its text is to be pinned.
Step as_fingerprint(Step cicc, std::string_view name);

Digest digest_of_fingerprint(const StepResult& front_end, const PlanNames& names);

// Serves all the archs of one unit, from their several threads.
class Fingerprints {
public:
  struct Attempt {
    std::optional<CachedStep> reused{};
    std::optional<Digest> digest{};
  };

  // `front_end_seconds` is what parsing the unit costs.
  Fingerprints(const Unit& unit, double front_end_seconds)
      : unit_(unit), front_end_seconds_(front_end_seconds) {}

  // `cicc` is the step that would run otherwise, and `flags` its key without its inputs.
  Attempt try_reuse(const Step& cicc, const Digest& flags, const std::stop_token& skip);
  void note(const Step& cicc, const Digest& flags, const StepResult& result,
            const Attempt& attempt);

private:
  bool pays(double cicc_seconds) const;
  Attempt attempt(const Step& cicc, const Digest& flags, const std::stop_token& skip);

  const Unit& unit_;
  double front_end_seconds_;
  std::mutex mutex_;
  std::optional<bool> first_matched_;
};

} // namespace nvcc_lite
