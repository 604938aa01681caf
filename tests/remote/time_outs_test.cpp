// When a slow server is given up, and when it is tried again.
#include "store/remote/breaker.h"
#include "store/remote/transfer.h"

#include <gtest/gtest.h>

namespace nvcc_lite::testing {
namespace {

using namespace std::chrono_literals;

TEST(Breaker, LetsOneRequestThroughAfterEachPause) {
  Breaker breaker;
  Breaker::Time now{1h};
  for (const auto pause : {30s, 60s, 120s, 240s, 480s, 600s, 600s}) {
    EXPECT_EQ(breaker.failed(RemoteFailure::Kind::timeout, now).count(), pause.count());
    EXPECT_FALSE(breaker.admit(now + pause - 1ms));
    now += pause;
    EXPECT_TRUE(breaker.admit(now));
    EXPECT_FALSE(breaker.admit(now));
  }
  breaker.succeeded();
  EXPECT_TRUE(breaker.admit(now) && breaker.admit(now));
  EXPECT_EQ(breaker.failed(RemoteFailure::Kind::broken, now).count(), 30);
}

TEST(Deadline, IsPutOffByProgressButNotPastTheRequestTimeOut) {
  RemoteSpec spec;
  spec.data_timeout = 6min;
  spec.request_timeout = 15min;
  Deadline deadline(spec, Direction::write);
  const auto minutes_left = [&] { return (deadline.milliseconds_left() + 59'999) / 60'000; };
  deadline.moved(Deadline::stride - 1);
  EXPECT_EQ(minutes_left(), 6);
  deadline.moved(1);
  EXPECT_EQ(minutes_left(), 12);
  deadline.moved(Deadline::stride);
  EXPECT_EQ(minutes_left(), 15);
}

} // namespace
} // namespace nvcc_lite::testing
