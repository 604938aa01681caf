// When the fingerprint is tried, given what a unit's steps have cost.
#include "compilers/nvcc/shortcuts/fingerprint/payoff.h"

#include <gtest/gtest.h>

namespace nvcc_lite {
namespace {

Cost run_of(double seconds, double skipped = 0) {
  return {.cpu_seconds = seconds, .skipped_seconds = skipped};
}

TEST(Payoff, NeedsAnOptimiserThatIsSlowBesideTheFrontEndAndEditsThatMatch) {
  EXPECT_TRUE(fingerprint_pays(run_of(4), run_of(1), 2, {}));
  EXPECT_FALSE(fingerprint_pays(run_of(1.5), run_of(1), 4, {}));
  EXPECT_FALSE(fingerprint_pays(run_of(4), run_of(1), 2, {.chance = 0.1}));
}

TEST(Payoff, AFrontEndThatResumedFurtherOnDoesNotMakeCiccLookSlow) {
  EXPECT_NEAR(optimiser_seconds(run_of(2.7, 0.2), run_of(0.9, 1.5)), 0.5, 0.01);
  EXPECT_NEAR(optimiser_seconds(run_of(1.4, 1.1), run_of(0.9, 1.5)), 0.5, 0.01);
}

} // namespace
} // namespace nvcc_lite
