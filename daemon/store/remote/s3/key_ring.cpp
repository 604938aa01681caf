#include "store/remote/s3/key_ring.h"

#include "store/remote/s3/key_chain.h"

#include <spdlog/spdlog.h>

#include <algorithm>

namespace nvcc_lite {
namespace {

using Clock = AwsKeys::Clock;

// Keys must outlast the request that they sign, and clocks differ.
constexpr std::chrono::minutes margin{5};

// Keys that come with less than the margin are still used for half of what they have left, so that
// not every request asks for new ones.
Clock::time_point renewal_of(const AwsKeys& keys) {
  if (!keys.expiry) {
    return Clock::time_point::max();
  }
  return *keys.expiry - std::min<Clock::duration>(margin, (*keys.expiry - Clock::now()) / 2);
}

} // namespace

// Those who wait for the lock wait no longer than the holder's deadline, which is like their own.
AwsKeys KeyRing::current(Deadline& deadline) {
  const std::lock_guard lock(mutex_);
  if (keys_ && Clock::now() < renewal_) {
    return *keys_;
  }
  try {
    keys_ = find_keys(AwsSettings(endpoint_), deadline);
  } catch (const std::runtime_error& error) {
    if (!keys_ || Clock::now() >= keys_->expiry) {
      throw;
    }
    spdlog::warn("the old keys are used for now, since {}", error.what());
  }
  renewal_ = renewal_of(*keys_);
  return *keys_;
}

void KeyRing::discard(const AwsKeys& refused) {
  const std::lock_guard lock(mutex_);
  if (keys_ == refused) {
    keys_.reset();
  }
}

} // namespace nvcc_lite
