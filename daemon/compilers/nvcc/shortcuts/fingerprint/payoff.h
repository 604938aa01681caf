// Whether the fingerprint is likely to save a unit more time than it costs.
#pragma once

#include <tuple>

namespace nvcc_lite {

// How a unit's edits have gone. Recent ones weigh more.
struct EditRecord {
  double chance = 0.8; // That the next leaves the device code alone. Most do, in real projects.

  EditRecord after(bool matched) const { return {0.7 * chance + (matched ? 0.3 : 0)}; }
  // An edit that was not tried says nothing, so a unit with a bad record gets another turn in time.
  EditRecord after_no_try() const { return {0.85 * chance + 0.15 * EditRecord().chance}; }

  static auto fields(auto& self) { return std::tie(self.chance); }
};

// A match spares each arch what cicc does after its front end. A mismatch wastes one front end.
// Taking a baseline's fingerprint, and parking for other arguments, cost about a third of one more.
//
// For four archs with a front end of 1 s and the usual chance, it pays if cicc takes over 1.5 s.
inline bool fingerprint_pays(double cicc_seconds, double front_end_seconds, unsigned archs,
                             const EditRecord& record) {
  const double saved = record.chance * archs * (cicc_seconds - front_end_seconds);
  const double wasted = (1 - record.chance + archs / 3.0) * front_end_seconds;
  return saved > wasted;
}

// For a cold compile, which gains nothing itself: it should add no more than a fifth.
inline bool is_cheap_beside_cicc(double cicc_seconds, double front_end_seconds) {
  return cicc_seconds > 5 * front_end_seconds;
}

} // namespace nvcc_lite
