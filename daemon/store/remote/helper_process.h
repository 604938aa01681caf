// A storage helper that this daemon has started. It ends with this object, or with the daemon.
#pragma once

#include "store/remote/backend.h"
#include "store/remote/stream.h"

#include <atomic>
#include <thread>

namespace nvcc_lite {

class HelperProcess {
public:
  HelperProcess(const Endpoint& endpoint, std::string program);
  HelperProcess(const HelperProcess&) = delete;
  ~HelperProcess();

  // Waits for the helper to listen.
  Stream connect(const Deadline& deadline) const;
  bool has_ended() const { return status_ >= 0; }

private:
  std::string program_;
  std::string socket_;
  std::atomic<pid_t> pid_ = 0;
  std::atomic<int> status_ = -1;
  std::thread parent_;
};

} // namespace nvcc_lite
