// Answers requests, from any number of threads.
#pragma once

#include "engine/job.h"
#include "server/bookkeeper.h"
#include "server/janitor.h"
#include "store/remote/pool.h"

namespace nvcc_lite {

class Service {
public:
  Service(std::string cache_dir, Janitor& janitor);
  ~Service();

  // Throws Cancelled if the caller goes away.
  Reply answer(Request request, const Caller& caller);

  bool has_idle_work() { return engine_.idle.size() > 0; }

private:
  Reply compile(const Request& request, const Caller& caller);
  std::string administer(const Request& request, const Caller& caller);
  void settle();
  std::string status();

  std::string cache_dir_;
  std::chrono::steady_clock::time_point started_ = std::chrono::steady_clock::now();
  unsigned cores_ = usable_cores();
  std::atomic<unsigned> compiling_ = 0;
  Engine engine_;
  RemotePool remotes_{engine_.counters};
  Bookkeeper books_;
};

} // namespace nvcc_lite
