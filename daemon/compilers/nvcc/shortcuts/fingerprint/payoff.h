// Whether the fingerprint is likely to save a unit more time than it costs.
#pragma once

#include "process/process.h"

#include <algorithm>

namespace nvcc_lite {

// How a unit's edits have gone. Recent ones weigh more.
struct EditRecord {
  double chance = 0.8; // That the next leaves the device code alone. Most do, in real projects.

  EditRecord after(bool matched) const { return {0.7 * chance + (matched ? 0.3 : 0)}; }
  // An edit that was not tried says nothing, so a unit with a bad record gets another turn in time.
  EditRecord after_no_try() const { return {0.85 * chance + 0.15 * EditRecord().chance}; }

  static auto fields(auto& self) { return std::tie(self.chance); }
};

// What a run of cicc costs up to the end of its front end. cudafe++ is the same front end on nearly
// the same text, and cicc's takes a little longer over the part that it does not skip.
inline Cost front_end_cost(Cost cudafe) {
  cudafe.cpu_seconds *= 1.15;
  return cudafe;
}

// What a parked process took varies a lot, so it is left out where both runs skipped about as much.
inline double optimiser_seconds(const Cost& cicc, const Cost& front_end) {
  const auto [less, more] = std::minmax(cicc.skipped_seconds, front_end.skipped_seconds);
  if (more < 2 * less) {
    return cicc.cpu_seconds - front_end.cpu_seconds;
  }
  return cicc.full_seconds() - front_end.full_seconds();
}

// A match spares each arch its optimiser, and a mismatch wastes one front end. A baseline's
// fingerprint, and parking for other arguments, cost each arch a whole front end, which about two
// edits share: one to an early header leaves no parked process of use.
//
// For four archs with a front end of 1 s and the usual chance, it pays if cicc takes over 1.7 s.
inline bool fingerprint_pays(const Cost& cicc, const Cost& front_end, unsigned archs,
                             const EditRecord& record) {
  const double saved = record.chance * archs * optimiser_seconds(cicc, front_end);
  const double wasted = (1 - record.chance + archs / 2.0) * front_end.full_seconds();
  return saved > wasted;
}

// For a cold compile, which gains nothing itself: it should add no more than a fifth.
inline bool is_cheap_beside_cicc(const Cost& cicc, const Cost& front_end) {
  return cicc.full_seconds() > 5 * front_end.full_seconds();
}

} // namespace nvcc_lite
