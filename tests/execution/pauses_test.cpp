// When failed actions add up to a pause.
#include "engine/remote/farm.h"

#include <gtest/gtest.h>

namespace nvcc_lite::testing {
namespace {

using namespace std::chrono_literals;

class Pauses : public ::testing::Test {
protected:
  Farm farm{{}, ""};
  Farm::Clock::time_point start = Farm::Clock::now();
};

TEST_F(Pauses, ABusySecondIsNoneHoweverManyStepsItCosts) {
  for (int step = 0; step < 100; ++step) {
    farm.action_failed("busy", start + step * 10ms);
  }
  EXPECT_FALSE(farm.pause_reason());
}

TEST_F(Pauses, BeginOnceActionsKeepFailingWithNoResultBetween) {
  farm.action_failed("slow", start);
  farm.action_failed("slow", start + 1min);
  farm.delivered(true);
  farm.action_failed("slow", start + 2min);
  farm.action_failed("slow", start + 3min);
  EXPECT_FALSE(farm.pause_reason());
  farm.action_failed("killed", start + 4min);
  EXPECT_EQ(farm.pause_reason(), "killed");
}

} // namespace
} // namespace nvcc_lite::testing
