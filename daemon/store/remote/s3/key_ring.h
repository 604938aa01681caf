// The keys that all connections to one bucket share, renewed before they expire.
#pragma once

#include "store/remote/s3/key_sources.h"

#include <mutex>
#include <optional>

namespace nvcc_lite {

// Any thread may call it.
class KeyRing {
public:
  explicit KeyRing(const Endpoint& endpoint) : endpoint_(endpoint) {}

  // Throws std::runtime_error if there are no valid keys to be had.
  AwsKeys current(Deadline& deadline);

  // The server has refused these, so the next call seeks others.
  void discard(const AwsKeys& refused);

private:
  const Endpoint& endpoint_;
  std::mutex mutex_;
  std::optional<AwsKeys> keys_;
  AwsKeys::Clock::time_point renewal_{};
};

} // namespace nvcc_lite
